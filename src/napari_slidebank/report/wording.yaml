# What a report says to its reader.
research: For research, not diagnosis.
by_user: Entered or confirmed by the user.
impression: &impression The model's impression, which nobody has confirmed.
none_seen: &none_seen The model can miss this, so it is not ruled out.
candidates: Candidates count until they are reviewed, and many are false.
range: The range in brackets is what stricter and looser readings of the map give.
sampled: &sampled Estimated from a sample of the cells; a range in brackets is the 95% interval for that sampling alone.
interval: &interval A range in brackets is the 95% interval for sampling alone.
throughout: That is judged in circles of 0.5 mm, so a wider outline may still reach the share on average.
true_size: Print at 100%, not “fit to page”, and check both rulers. Lay the glass on the picture with the section up, and turn it until the tissue matches. Dissect inside the blue line.

# These speak of the whole report, so no row bears a letter for them.
general:
  - *interval
  - &corrected The user has corrected parts of the map.
  - &learnt The model learnt from the user's corrections, and mapped the rest again.

# Applied in order to each sentence of a caveat: a regular expression, and what takes its place.
reworded:
  - {said: '^Necrosis: ', to: ''}
  - {said: '^Necrosis is not ruled out\.$', to: *none_seen}
  - {said: '^(Necrosis is only suspected|It is suspected, and that figure is provisional until you confirm it)\.$', to: *impression}
  - {said: '^None is seen, which does not rule it out\.$', to: *none_seen}
  - {said: '^Rests on labels from few patients', to: 'The model learnt this from few patients'}
  - {said: '^The user (drew|took away) .*', to: *corrected}
  - {said: '^Mapped again from the user''s edits\.$', to: *learnt}
  - {said: '^It rests on tissue that the model mapped and nobody has corrected', to: "The outlines behind it are the model's; nobody has traced them by hand"}
  - {said: '^It rests (.*) on tissue that the model mapped and nobody has corrected', to: "Of the area behind it, \\1 is outlined by the model and the rest by hand"}
  - {said: '^It is provisional until you say that there is tumor', to: 'Nobody has confirmed that there is tumor; this is what it would measure if there is'}
  - {said: ' until you say that the slide has tumor', to: ', since nobody has confirmed it'}
  - {said: '^Estimated from the map and a sample; count all cells to be sure\.$', to: *sampled}
  - {said: '^Only (\d+) sampled fields lie here; count all its cells', to: 'Too few cells have been counted here'}
  - {said: '; (say so, or draw it|draw it|find them first|count all cells for the hot spot)\.$', to: '.'}
  - {said: '% of [\d,]+ (nuclei|cells)\.$', to: '%.'}  # a total is given only with the positive share
  - {said: '^(The shares are of all [\d,]+ cells|All were counted)\.$', to: ''}
  - {said: '^Positive: (an optical density of [\d.]+ or more)\.$', to: 'Of all pixels with \1, also between cells.'}
  - {said: '^Only a region of the section was examined\.$', to: ''}  # the headings say so
  - {said: '; you have found .*', to: '.'}  # the findings give these
  - {said: '^You have found .*', to: ''}
  - {said: '\byou\b', to: 'the user'}
  - {said: '\bYou\b', to: 'The user'}
