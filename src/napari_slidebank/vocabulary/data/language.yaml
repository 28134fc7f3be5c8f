# English as pathologists write it. In a term, (a|b) is a choice and [a|b] an optional choice.

# Parts of words, British to American.
spellings: {tumour: tumor, haem: hem, oedem: edem, oesoph: esoph, oestr: estr, aemi: emi, fibre: fiber, metre: meter,
  colour: color, centre: center, favour: favor, keratinis: keratiniz, hyalinis: hyaliniz, organis: organiz,
  characteris: characteriz, summaris: summariz, visualis: visualiz, localis: localiz, caecum: cecum, naev: nev}

# Irregular plurals and other forms that are read as one word.
same_words: {nuclei: nucleus, nucleoli: nucleolus, foci: focus, emboli: embolus, thrombi: thrombus, acini: acinus,
  villi: villus, mitoses: mitosis, metastases: metastasis, diagnoses: diagnosis, necroses: necrosis, mets: metastasis,
  epithelia: epithelium, stromata: stroma, ii: "2", iii: "3", percent: "%", sq: square, squared: square,
  millimeter: mm, millimeters: mm, centimeter: cm, centimeters: cm, cms: cm, μm: um, micron: um, microns: um,
  micrometer: um, micrometers: um, "can't": cannot, "isn't": not, "aren't": not, "wasn't": not, "weren't": not,
  "doesn't": not, "don't": not, "didn't": not, "&": and, "×": x, neg: negative, pos: positive, does: do, analysed: analyzed}

# A dot after these does not end the sentence.
abbreviations: [approx, vs, cf, fig, dr, max, incl, susp, inv, diff, mod, square]

# These may stand inside a term: "cellularity is high" matches "cellularity high".
skipped_in_terms: [is, are, was, were, appears, ":", the]

millimeters: {um: 0.001, mm: 1, cm: 10}
numbers: {zero: 0, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10,
  twenty: 20, thirty: 30, forty: 40, fifty: 50}
fractions:
  "[a|one] half": 0.5
  "(a|one) third": 0.333
  two thirds: 0.667
  "(a|one) quarter": 0.25
  three quarters: 0.75
  "(a|one) fifth": 0.2
  "(a|one) sixth": 0.167
  "(a|one) tenth": 0.1

bounds:
  above: ["(more|greater|larger|bigger|higher|wider|longer) than [or equal to]", over, above, at least, exceeds, exceeding,
    in excess of, "(no|not) (less|smaller) than", ">", ">=", "≥"]
  below: ["(less|smaller|lower|fewer|shorter) than [or equal to]", under, below, at most, up to,
    "(no|not) (more|greater|larger|bigger) than", "<", "<=", "≤"]
  between: [between]
  about: [about, approximately, approx, roughly, around, nearly, almost]
  to: [to]
  and: [and]
  by: [x, by]
  or_more: ["(or|and) (more|greater|larger|above|over|higher|bigger|longer)"]
  or_less: ["(or|and) (less|smaller|below|under|lower|fewer|shorter)"]

cues:
  # Negations of what follows; with nothing after them, of what came before.
  "no": ["no", without, neither, "(negative|neg) for", "(free|clear|devoid) (of|from)", "[complete|total] (absence|lack) of", lacks,
    lacking, "(uninvolved|unaffected) by", "fails to", "failed to", "tested negative for", w o, "it is (false|untrue|incorrect) that", "rather than", "instead of", nothing, zero,
    "none of", "0 of", "(rules|argues) (out|against)", excludes, spares, "0", "nor (is|are|was|were) [there]", "not a (trace|single focus) of"]
  not: [not, never, cannot, "no longer"]
  # A prefix that makes the next word one that nothing knows: "non-keratinizing" is not keratinization.
  non: [non, pseudo, pre]
  # Negations of what came before; with nothing before them, of what follows.
  absent: [absent, negative, none, nil, free, clear, clean, uninvolved, unaffected, missing, spared, excluded, ruled out,
    nowhere, "nowhere to be (seen|found)", undetected, undetectable,
    "(looked for|searched for|sought) (and|but) not (found|seen|identified)",
    "(cannot|can not|could not) be (identified|seen|found|detected|observed|appreciated|demonstrated)",
    "not (identified|seen|present|found|detected|observed|noted|evident|apparent|appreciated|demonstrated|visible)"]
  # Hedges, in the same two directions.
  maybe: ["(suspicious|concerning|worrisome|worrying|indeterminate|equivocal|indefinite) (for|of)", "suggestive of", suggests,
    suggesting, "(suspicion|possibility) (of|for)", possible, possibly, probable, probably, likely, unlikely, perhaps,
    maybe, may, might, could, questionable, suspected, presumed, presumably, favors, favoring, favored, query, potential,
    potentially, resembles, resembling, mimics, mimicking, whether, if, "rule out", r o, s o, "not (sure|certain) [that|whether|if]", "differential [diagnosis]",
    "(cannot|can not|could not|unable to|difficult to|impossible to|hard to|do not) [entirely|completely|definitely] (exclude|rule out)",
    "(cannot|can not|unable to) (assess|determine|confirm|tell|evaluate)", "not (diagnostic|sufficient) (of|for)",
    "insufficient [evidence] for", "not clear (whether|if)", doubt, "[the] most (likely|probable|probably)", can be,
    "do not [necessarily] (mean|prove|imply|guarantee)", "not necessarily", "(reported|said|thought|believed) to"]
  unsure: ["(cannot|can not|could not|not) [be] [entirely|completely|definitely|definitively|totally|fully|reliably]
    [be] (excluded|ruled out|assessed|determined|evaluated|confirmed|assessable|evaluable)", indeterminate, equivocal,
    uncertain, unclear, unknown, suspicious, doubtful, pending, "not (applicable|examined|reported|mentioned|stated)",
    "(difficult|hard|impossible) to (assess|evaluate|determine)", n a, not both]

  # What ends a sentence or a phrase. Negation runs on through comma, and, or; it ends at with and but.
  stop: [".", ";", "!", "?"]
  comma: [","]
  and: [and, as well as, plus]
  or: [or, nor, and or, versus, vs]
  with: [with, accompanied by, "(along|together|associated) with", including, alongside]
  but: [but, however, although, though, whereas, while, yet, which, where, instead, otherwise, despite, therefore, thus, hence, so]
  # As but; and a denial before one of these is no longer complete.
  except: [except, "(apart|aside) from", other than, "(anything|something) besides"]
  because: [because, "because of", since, "given [that]", "based on", "due to", "on the basis of", "in view of", "owing to",
    "[as] (supported|evidenced|indicated|shown|suggested|demonstrated|confirmed) by"]

  is: [is, are, was, were, be, been, being, ":", "=", "(appears|seems) [to be]", remains, looks]
  shows: [shows, showing, showed, has, have, had, having, contains, containing, reveals, revealed, demonstrates,
    demonstrating, exhibits, exhibiting, displays, displaying, depicts, represents, represent, indicates, indicating,
    "(consistent|compatible|in keeping) with", "(diagnostic|indicative|characteristic|typical) of", characterized by,
    comprises, comprising, "(makes|making|takes) up", "(accounts|accounting) for",
    occupies, occupying, occupied by, constitutes, covers, covering, measures, measuring, measured, spans, spanning,
    "(measures|measuring|measured|spans|spanning) up to", c w, taken up by, amounts to, exists,
    consists, consisting, composed, includes, forms, forming, see, find, identify, harbors, confirms, supports, there]
  # Said of the slide, these claim that what follows is most of it.
  composed: ["(composed|consists|consisting|made|made up) of"]
  present: [present, identified, seen, found, detected, observed, noted, evident, apparent, appreciated, demonstrated,
    visible, confirmed, included, represented, detectable, encountered, recognized, occurs, "yes",
    "can be [clearly|readily|easily] (seen|identified|found|detected|observed|appreciated|demonstrated|confirmed|recognized|noted)"]
  # Words that put tumor at a site.
  reaches: ["positive [for]", "(involved|infiltrated|invaded|replaced) [by]", involves, involving, "involvement [by|of]",
    "(extends|extending|extend|extension|spread) (to|into)", reaches, reaching, touches, touching, "(invades|invading) [into|through]", "(extends|extending|penetrates|penetrating) through",
    infiltrates, "(invasion|infiltration) (of|into)", transected, "wraps around", encircles]
  in: [in, within, at, "on", inside, into, among, amid, around, surrounding, along, across, between, "(admixed|mixed|intermixed) with"]
  near: [near, "(surrounded|separated|rimmed|encased) by", surrounds, "(close|adjacent|next) to", approaches, approaching, abuts, abutting, beside]
  from: ["[away|distant|far] from"]
  of: [of]
  the: [the, a, an, this, these, that, those]
  # The most of any tissue; that and at least a third of it; over half of it; nearly all of it; the least.
  dominant: [predominant, predominates, "predominance of", dominant, dominates, dominated by, commonest,
    "[the] most (abundant|common|prevalent|frequent|extensive|prominent|widespread)", the most,
    "(largest|biggest|greatest|highest) (share|proportion|fraction|percentage|component|part|area|amount|portion)",
    "(main|major|principal|primary) (tissue|component|constituent)"]
  mostly: [predominantly, mostly, mainly, largely, primarily, chiefly]
  majority: [most of, "majority [of]", bulk of]
  whole: [only, just, entirely, completely, exclusively, solely, purely, pure, wholly, nothing but,
    "[nearly|almost|virtually] (all|all of|whole|entire) [the|this] (tissue|slide|section|specimen|sample|biopsy)", "is all", "(it|this|that) all", "all of (it|this)"]
  rarest: ["[the] least [abundant|common|prevalent|frequent|extensive]", rarest, scarcest, smallest,
    "lowest (share|proportion|fraction|percentage)"]
  # Comparing two tissues.
  more: ["more [abundant|common|prevalent|extensive]", "(greater|larger|higher|bigger) (area|share|proportion|amount)"]
  less: ["less [abundant|common|prevalent|extensive]", fewer, "(smaller|lower) (area|share|proportion|amount)"]
  exceeds: [exceeds, outweighs, outnumbers, "(predominates|dominates) over"]
  than: [than]
  # These say more than the bare signal, and nothing measures them. What is slight may be too small to be found.
  degree: [extensive, extensively, abundant, marked, markedly, moderate, moderately, severe, dense, densely, many,
    numerous, diffuse, diffusely, prominent, widespread, brisk, heavy, significant, substantial, large, multiple,
    multifocal, frequent, central, peripheral, high, widely, confluent, geographic, dirty, coagulative, big, much,
    throughout, everywhere, elsewhere, "in (all|both|each|every)", rest, remainder, remaining,
    "(adjacent|background|surrounding|intervening) tissue", "(all|every) [of] [the] (cell|nucleus)"]
  slight: [focal, focally, mild, mildly, scant, scanty, sparse, rare, few, scattered, minimal, patchy, small, occasional,
    low, little, slight, isolated, single, individual, tiny, minute, punctate]
  # A phrase with one of these is not about this slide as it is.
  aside: [history of, h o, previous, previously, prior, earlier, original, "(other|another|separate|deeper)
    (block|slide|section|specimen|biopsy|level|patient)", risk, will, would, should, must, "(evaluate|assess|check|look|looked|screen) for",
    "patient (is|remains)", "false", untrue, incorrect, wrong, claim, mistaken, misdiagnosed, usually, typically, often, sometimes, always, generally,
    known, outside, status post, s p, block, "is a [common|typical] (feature|sign|hallmark|marker) of"]
  # Ordinary words that together say more than this vocabulary knows.
  other: ["(type|group|class) a"]
  # Alone, this says that there is no tumor.
  normal: [normal, healthy]
  it: [it, they]
  # These add nothing to a claim, but a size that follows them is not the tumor's.
  thing: ["slide [image]", whole slide image, section, image, patch, field, picture, view, specimen, sample, biopsy, wsi,
    tissue, cell, scan, micrograph, photomicrograph, material, fragment, core, this block,
    "[multiple|several|all] (levels|planes) [of section]", "in all [the] (sections|levels|planes)"]
  # Words that add nothing to a claim.
  filler: [any, some, all, both, either, also, its, their, we, i, you, do, did, can, to, as, by, for, here, very, well,
    region, area, focus, "[h and e|he|hematoxylin and eosin] (stained|stain)", h and e, hematoxylin and eosin, case,
    component, constituent, element, compartment, nest, sheet, island, cluster, "[clear] (evidence|sign|indication)", e o,
    feature, finding, presence, appearance, change, morphology, definite, definitive, definitely, certainly, indeed,
    obvious, overt, convincing, unequivocal, clearly, readily, easily, identifiable, discernible, appreciable, frank, viable,
    histologic, histological, histologically, histology, histopathological, histopathologic, histopathology, microscopic,
    microscopically, microscopy, morphologic, morphological, morphologically, pathology, pathological, pathologic,
    examination, examined, submitted, sampled, provided, shown, reviewed, analyzed, available, diagnosis, final, impression,
    conclusion, interpretation, description, comment, note, answer, summary, overall, total, status, result, type, size,
    sized, "(greatest|maximum|maximal|largest|longest|max)", dimension, diameter, extent, length, width, wide, long, axis,
    about, approximately, approx, roughly, estimated, percentage, proportion, share, fraction, portion, part, amount, content,
    burden, what, "how [much|big]", "how many (mm|cm|um)", please, "[of] the following", additionally, furthermore, moreover, "in addition", adjacent,
    background, associated, intervening, admixed, residual, anything, something, "on review", one can, eg, ie, such as, patient, "true",
    "(surgical|resection)", "(the|this) (lesion|mass)", anywhere, somewhere, "at (its|the) (widest|longest) [point]", at all, whatsoever, together, combined,
    "at least (one|1|some)", not only, "(no|without|without a|beyond) doubt [that]",
    "it is (clear|evident|obvious|apparent|certain|true) that", "(in|on|of|across|within) (the|this) (whole|entire) (slide|section|tissue) [image]"]

# Words that say what a sentence is about.
scopes:
  section: ["(on|in) (this|the) (section|slide|image|scan)"]
  specimen: [specimen, "(the|this) case", "(whole|entire) (tumor|lesion|biopsy)", resection, resected, excision, mastectomy, lumpectomy, colectomy,
    lobectomy, gastrectomy, prostatectomy, nephrectomy, "all [the] (blocks|slides|levels)", "(across|over|from) [several|multiple|the] (blocks|slides)"]
  # With one of these, an amount may be the specimen's.
  sized: [overall, aggregate, in total, "(whole|entire|total|final|pathologic) [tumor|invasive] (size|extent)", estimated from, reconstructed]
  gross: [received, sectioning, cut surface, gross, grossly, macroscopic, macroscopically, imaging, radiology, radiologic, ct, mri,
    ultrasound, pet, palpable, clinically, "(part|block|cassette) (a|b|c|d|e|1|2|3|4|5|6|7|8|9)", contralateral, not scanned]
  heading: ["(gross|macroscopic|macroscopy) [description|examination|findings] (:|\n)", "clinical (history|details|information|data) (:|\n)", "history :"]
  microscopy: [microscopy, microscopic, microscopically, histology, histologically, "sections (show|reveal|demonstrate)", "diagnosis (:|\n)"]
  every_piece: ["(all|both|each|every) [of] [the] [two|three|four|five] (core|fragment|piece)"]
  focus: [focus, deposit, nodule]
  largest: [largest, biggest, greatest, main, dominant]

# What the regions of `slidebank region --margin` may be called. Here "tumor" stands for any word for it.
compartments:
  invasive margin: ["[tumor] (invasive|invasion|invading|advancing|infiltrating|leading) (margin|margins|front|edge|border)", "tumor (front|periphery)",
    "(inner and outer|outer and inner|both) [invasive] (margin|margins)", "periphery of [the] tumor", im]
  outer margin: ["(outer|external) [invasive|tumor] (margin|margins)", "(peritumoral|peritumoural) (margin|zone|band|region|area)"]
  inner margin: ["(inner|internal) [invasive|tumor] (margin|margins)"]
  tumor center: ["[tumor] (center|centre)", "(center|centre|core|middle|interior) of [the|this] tumor", "tumor (core|interior)", central tumor, "central (part|region|area|zone) of [the|this] tumor", ct]

# An open question with one of these terms is read as one about the map's class, and its answer says so.
read_as:
  normal epithelium: ["(normal|benign|non neoplastic|uninvolved|background|native|healthy) (pancreas|pancreatic|liver|hepatic|kidney|renal|thyroid|salivary gland|acini|acinar) [tissue|parenchyma]"]

# Questions that no map of one section can answer.
refusals:
  behavior:
    terms: ["(benign|malignant) (or|vs|versus) (benign|malignant)", "is (it|this|that) (benign|malignant)"]
    reason: Whether a tumor is benign or malignant is not assessed.
    help: Look at the fields offered and enter your own finding.
    needs_tumor: true
  behavior_of_lesion:
    terms: ["is [this|that] (lesion|tumor|mass|neoplasm|growth) [lesion|tumor|mass] (benign|malignant)"]
    reason: Whether a lesion is benign or malignant is not assessed.
    help: Look at the fields offered and enter your own finding.
  other_grade:
    terms: [gleason, grade group, isup, fuhrman, fnclcc, "figo (grade|grading)", broder, broders, edmondson, van nuys, silverberg, shimizu, iaslc, bryne]
    reason: That grading scheme has no worksheet here; the Nottingham and the colorectal grade have.
    help: Grade it by eye, and enter your own finding.
  depth:
    terms: [depth, thickness, breslow, doi, "how (deep|deeply|thick)",
      "(distance|far|close) [of] [tumor|carcinoma|cancer|it] (to|from) [nearest|closest] [surgical|resection|inked|deep] (margin|ink)"]
    reason: The map does not know the landmark that this is measured from.
    help: Measure it with the Ruler, under Measure > Regions.
  distance_of_cells:
    terms: ["(distance|far|close|near|proximity) [of|from|between] [positive] (cell|lymphocyte|til) (to|from|and) [nearest] (tumor|cancer|carcinoma)",
      "(distance|far|close|near|proximity) [of|from|between] (marker|ki 67) [positive] (cell|nucleus|lymphocyte|til)",
      "(cell|lymphocyte|til) (distance|proximity) (to|from) [nearest] (tumor|cancer|carcinoma)"]
    reason: The cells' distance from the tumor is a plot, and no single number.
    help: See By distance under Measure > Regions (`slidebank cells BANK --plot distance.png`).
    is_elsewhere: true
  identity:
    terms: ["(this|it|that|tumor|tissue|slide) [from|of] (the|our|my) [own] patient (tumor|cancer|carcinoma|tissue|biopsy|slide|sample|own)", "is (this|it) (my|his|her|their) (tumor|cancer)",
      "(same|right|correct|wrong|different) (patient|case|slide)",
      "(belong to|come from|this from|it from) [this|our|my] patient ?", floater, contaminant, contamination, "(carry over|carryover)", "(mix up|mixup)", mislabeled, mislabelled]
    reason: Whose tissue this is cannot be told from the image.
    help: Check the slide's label against the block.
    is_elsewhere: true
  opinion_of_others:
    terms: ["(did|has|do) [original|referring|reporting] (pathologist|doctor|surgeon|report|anyone|they) (see|seen|find|found|report|reported|say|call|diagnose|mention|miss|agree)"]
    reason: What others have reported is not in the tissue.
    help: Paste their sentences to check them against this section.
    is_elsewhere: true
  elsewhere:
    terms: ["(other|another|previous|prior|earlier|next|original|deeper|all|last) [the] (block|slide|section|biopsy|specimen|level)", "(block|cassette) (a|b|c|d|1|2|3|4|5|6|7|8|9)",
      "all of the (block|slide|section)", "(whole|entire|resection|gross|resected|excised) (specimen|case)", "(in|across|for|over) the case"]
    reason: This bank holds one section.
    help: Ask about this section.
    is_elsewhere: true

# The words of a question that compares a study's groups. What is in no list, and names no group, says what is compared.
comparisons:
  higher: [higher, greater, increased, increase, elevated, raised, rise, rose, "(go|goes|went) up", enriched, richer, exceed, above, denser, longer, stronger, ">"]
  lower: [lower, decreased, decrease, reduced, reduction, fall, fell, drop, decline, "(go|goes|went) down", depleted, poorer, below, sparser, shorter, weaker, "<"]
  more: [more, "more (abundant|extensive|numerous)"]
  less: [less, fewer, "less (abundant|extensive|numerous)"]
  larger: [larger, bigger, grow]
  smaller: [smaller, shrink]
  strength: [stronger, weaker]
  density: [denser, sparser]
  oftener: ["more (often|common|commonly|frequent|frequently|prevalent|likely)", commoner, more cases]
  rarer: ["less (often|common|commonly|frequent|frequently|prevalent|likely)", rarer, fewer cases]
  often: [frequency, prevalence, incidence, presence, present, how often, "rate of", "(common|frequent)", "(proportion|share|percentage|fraction) of (cases|patients)"]
  differs: [differ, different, differently, difference, vary, change, "depend [on]", associated, association, related, "(effect|influence|affect)"]
  same: [same, similar, equal, equally, alike, comparable]
  compare: [compare, comparison, contrast, plot, test]
  most: [highest, lowest, most, least, largest, biggest, smallest, greatest, fewest, "as (high|low|large|much|many|common|often) [as]"]
  # Before the group that another is held against.
  than: [than, vs, versus, v, against, "(compared|relative|as opposed) (to|with)", "(in|by) (comparison|contrast) (to|with)", over, exceed, above, below, ">", "<"]
  not: [not, "no", never, nor]
  open: [which, what, how, where, who]
  listing: ["(which|what|how many|list|show|find|any|all) [me] [of] [the|all] (slide|case|patient|sample|section|bank)"]
  by: [by, between, across, among, per, each, which, what, with, "on", both, compare, "depend [on]"]
  group: [group, arm, cohort, case, patient, slide, sample, section, one, subject]
  noun: [tumor, tissue, cancer, carcinoma, biopsy, specimen]  # as in "treated tumors"
  article: [the, two, three, four, my, our, all]
  # These can stand before and after a group's name.
  before: [in, and, or, with, to, between, for, from, of, the, do, did, is, are, was, were, has, have, among, at, "on", by, as, that, those, ",", ":", "."]
  after: [in, and, or, with, to, for, the, do, is, are, has, have, had, show, contain, tend, when, "on", by, as, significantly, ",", ":", ".", "?", "!", ";"]
  # These are a part of what is compared where they stand within it.
  inner: [of, to, per, the, in, and, from, at]
  plain: [a, an, other, rest, remaining, there, any, it, they, their, its, this, these, we, i, you, me, us, be, been, can, could, will, would, please, tell, see, seen, found, observed, occur, get, say, know, want, whether, if,
    significant, statistically, really, actually, generally, typically, overall, usually, also, "on average", average, mean, median, level, value, terms, regarding, evidence, study, data, "p value", so, about, "(a|any) [lot|bit]"]
# A group with one of these names is known by the others too.
group_names:
  "yes": ["yes", y, "true"]
  "no": ["no", n, "false"]
  before: [pre, before, baseline, pre treatment, pretreatment, before treatment, before therapy]
  after: [post, after, post treatment, posttreatment, after treatment, after therapy]
  female: [f, female, women, woman]
  male: [m, male, men, man]

# Short options. yes and no follow the question's polarity; present and absent do not.
replies:
  abstain: ["not (mentioned|specified|stated|provided|reported|given|available|applicable|known|assessed|sure|determined)",
    "(cannot|can not|could not|unable to|impossible to) [be] (determined|determine|assessed|assess|tell|say|evaluated)",
    unknown, unclear, uncertain, indeterminate, undetermined, unspecified, inconclusive, n a, na, "i (do not|not) know",
    "(insufficient|not enough|no) (information|data)"]
  all: ["all of (the above|these|them)", all the above, both]
  none: ["none of (the above|these|them)", neither]
  "yes": ["yes", y, "true", correct]
  "no": ["no", n, "false", incorrect]
  present: [present, positive, identified, seen, detected, found, involved]
  absent: [absent, negative, none, clear, free, uninvolved, "not (present|identified|seen|detected|found|involved|observed)"]
  uncertain: [equivocal, suspicious, possibly, maybe, cannot be excluded]

questions:
  closed: [is, are, was, were, do, did, has, have, any, can, could, will, would, should, true or false]
  open: [what, which, how, where, why, who, describe, summarize, list, "(show|give|tell) me",
    "(can|could|would|will) you [please] (predict|infer|help|estimate|tell|give|determine|grade|measure|classify|quantify|calculate|provide|write|comment|locate)"]
  whether: [whether, "(tell me|tell us|say|check|determine|know|see|tell|confirm|verify|assess|wonder) if",
    "(can|could|would|will) you [please] (tell|determine) [me|us] if",
    "is it (true|correct|right|the case|fair to say|correct to say|accurate to say) that",
    "(would|do|can|could) you (say|agree|think|confirm|conclude) [that]"]
  choice: ["(positive|negative|present|absent|benign|malignant|normal|cancerous|high|low|clear|involved) or
    (positive|negative|present|absent|benign|malignant|high|low|normal|abnormal|cancerous|clear|involved|intermediate)"]
  # In the question box, a sentence that starts with one of these asks, and one with a word of `stating` is checked.
  commands: [please, i, show, give, tell, explain, count, measure, grade, score, estimate, calculate, compute, quantify,
    compare, outline, locate, classify, determine, assess, evaluate, identify, check, macrodissect, write, does, and]
  stating: [is, are, was, were, has, have, "no", shows, contains, consists, measures, makes up, forms, extends, invades,
    involves, occupies, covers, seen, identified, noted, present, absent, negative for, positive for]
  # After these comes where a finding is, not what is asked.
  setting: [in, within, inside]
  # With one of these, the right option is the one that does not hold.
  denies: ["false", incorrect, untrue, wrong, inaccurate, except, unsupported, contradicted, inconsistent, least likely,
    "(exclude|rule out)"]
  # A few words with a question mark ask for yes or no, unless they have one of these.
  nouns: [size, grade, type, subtype, status, percentage, "%", area, diameter, dimension, composition, share, fraction,
    proportion, amount, extent, content, burden, diagnosis, stage, count, score, location, summary, finding, description,
    report, ratio, predominant, dominant, most, main, impression]
  # A length beside one of these is not the whole tumor's.
  parts: [nest, sheet, island, cluster, component, element]
  # A denial that is said of one of these leaves the rest of the tissue open.
  portions: [some, part, portion, area, region, background]
  # These are fillers in "nests of viable tumor", but say something at the end of "the tumor is viable".
  predicates: [viable, wide, long, microscopic, nest, sheet, island, cluster, positive, negative, clear, change, sampled, submitted, examined,
    reviewed, analyzed, adjacent, residual, largest, total, final]
  # These only ask in "which is correct?", but say something in "is the tumor labelled correctly?".
  judging: [correct, correctly, accurate, accurately, appropriate, exact, wrong, incorrect, inaccurate, "false", labeled, labelled, classified, scanned, contained]
  # A slip of one letter is corrected to these, and to the longer words of the vocabulary, unless it is one of `real`.
  spelled: [there, what, where, much, many, large, area, tumor, tissue, percentage, stroma, length, number, volume, count, piece, foci, focus]
  real: [niece, mount, court, locus, loci, stoma, humor, tumid, three, these, where, were, here, other, their, larger, areas, issue, chat, that, such, mach,
    mann, man, may, arena, struma, mucous, mucosae, adenosis, sclerosis, anaplasia, carcinoid]
  # Ordinary words that, in a question, ask for more than an amount.
  aspects: [type, many, densely, viable]
  # These name nothing in an open question, but do in "is there tumor below the surface?".
  framing: [main, primary, below, above, one, whole, entire, point, widest, surface, located, location, lie, range,
    category, class, relative, ratio, out, kind, closest, "(mm|cm|um) [2]", square, "%"]
  # Beside one of these, a nerve, a vessel or ink is a place that tumor may reach.
  spreading: [free, clear, clean, negative, uninvolved, unaffected, spared, spare, invasion, invade, infiltration, permeation,
    embolus, touch, reach, distance, far, close, lesion, mass, it, cell, status, neural, vascular]
  # These are suggested beside the measurements' own examples.
  examples: ["Is there tumor?", "Is there necrosis?", "Where is the tumor?", "Is there more stroma than tumor?", "Describe this slide.", "What grade is it?"]
  # These ask, and name nothing.
  asking: [hi, hello, hey, ok, okay, now, thanks, question, opinion, tell, me, us, give, estimate, predict, infer, determine, report, state, provide, calculate, compute, quantify,
    assess, evaluate, help, pathologist, according, would, know, say, think, like, want, need, your, my, our, best,
    describes, characterizes, matches, fits, applies, reflects, approximates, summarizes, exact, exactly,
    approximate, rough, estimation, taken, made, up, take, make, correct, correctly, accurate, accurately, statement, following,
    option, choice, choose, select, pick, listed, given, who, when, scanned, digital, current,
    locate, cross sectional, value, write, supported, regarding, concerning, looking, look, judging, considering, based, using,
    appropriate, label, labeled, labelled, actually, really, still, even, able, observe, detect, notice, spot, recognize, suggest,
    consider, contained, belongs, classified, considered, "false", incorrect, untrue, wrong, inaccurate, purity, load,
    "(colon|colonic|colorectal|rectal|bowel|gastric|stomach|breast|lung|skin|prostate|liver|kidney|bone)
    (biopsy|specimen|section|slide|sample|tissue|resection|excision)"]
  # A closing sentence that starts with one of these says how to answer.
  instructing: [please, answer, explain, justify, choose, select, pick, respond, reply, be, keep, thanks, thank, why]
  # An opening clause that starts with one of these gives the background.
  background: [given, considering, despite, after, following, knowing]
  # These show that a question is about the slide, whatever else it names.
  slide: [slide, section, specimen, biopsy, tissue, histology, histologic, histological, pathology, pathological, wsi,
    h and e, stain, microscopic, morphology, patient, lesion, gland, epithelium, nuclei, margin]
  # Words that a short option may leave out: "ductal" for "ductal carcinoma".
  understood: [grade, carcinoma, differentiated]
