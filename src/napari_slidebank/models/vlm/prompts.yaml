# Jinja templates. None gives an example, since models echo them.
# What stays the same for an image comes first: the model's work on it is reused up to the first change.

squares: |
  This is H&E-stained tissue, {{ width_um }} micrometers wide, divided into 16 squares lettered A to P.
  We are looking for {{ target }}: {{ cue }}.
  Prefer well-preserved, sharply focused tissue, atypical nuclei, disturbed architecture and borders between tissues.
  Avoid empty glass, folds and ink.
  Which square shows {{ target }} best? Answer with its letter only.

describe: |
  This is {{ stain }}-stained tissue at {{ magnification }}x magnification.
  As a pathologist, describe its morphology in two or three short sentences: the kind of tissue, its architecture,
  its cells and nuclei, and whether it is neoplastic. State only what this field shows or clearly lacks.
  {% if asked %}
  Begin with one sentence for each of these questions, and name the finding in it.
  {% for finding in asked %}
  Does it show {{ finding }}?
  {% endfor %}
  {% endif %}

# A "No" flags the patch.
quality: |
  This is {{ stain }}-stained tissue at {{ magnification }}x magnification.
  Is the tissue visible and in focus? Answer Yes or No.

# The probability of "Yes" is the description's confidence.
confidence: |
  This is {{ stain }}-stained tissue at {{ magnification }}x magnification.
  Description: {{ description }}
  Does the description match the image? Answer Yes or No.

weigh: |
  This is {{ {"global": "a whole slide", "anchor": "a region", "patch": "a close view"}[level] }} of {{ stain }}-stained tissue.
  {% if description %}
  Description: {{ description }}
  {% endif %}
  {% if previous %}
  Earlier question: {{ previous[0] }}
  Earlier answer: {{ previous[1] }}
  {% endif %}
  Question: {{ question }}
  {% for letter, option in options %}
  {{ letter }}. {{ option }}
  {% endfor %}
  Answer with the letter only.

compose: |
  This is {{ stain }}-stained tissue. These are notes on fields of the same slide:
  {% for note in notes %}
  [{{ loop.index }}] {{ note }}
  {% endfor %}
  {% if previous %}
  Earlier question: {{ previous[0] }}
  Earlier answer: {{ previous[1] }}
  {% endif %}
  Question: {{ question }}
  Answer in one or two sentences, from the image and the notes alone. After each statement, give the number of its
  note in square brackets. If they do not settle the question, say so.

# For `slidebank eval` on labelled tiles.
tile: |
  This is a close view of H&E-stained tissue.
  Question: What does it mainly show?
  {% for letter, option in options %}
  {{ letter }}. {{ option }}
  {% endfor %}
  Answer with the letter only.

# For the test of a set-up.
trial: |
  What color is this image?
  {% for letter, option in options %}
  {{ letter }}. {{ option }}
  {% endfor %}
  Answer with the letter only.
