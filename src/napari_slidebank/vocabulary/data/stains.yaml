# The stains that a bank can be of. docs/measurements.md explains each key.
stains:
  - name: he
    label: H&E
    in_a_sentence: H&E
    spellings: [hande, hne]
    mapper: he
    analyzers: [cells, mitoses]
  - name: ki67
    label: Ki-67
    in_a_sentence: a Ki-67 immunostain
    spellings: [mib1]
    mapper: immunostain
    analyzers: [immunostain]
  - name: nuclear
    label: Other nuclear marker
    in_a_sentence: an immunostain for a nuclear marker
    takes_marker: true
    markers: [er, pr, ar, p53, p63, p40, ttf1, sox10, gata3, cdx2, pax8, pax5, wt1, foxp3, tbet, mum1, satb2, nkx31, cyclind1, mlh1, pms2, msh2, msh6,
      betacatenin, p16]
    mapper: immunostain
    analyzers: [immunostain]
  - name: cytoplasmic
    label: Cytoplasmic marker
    in_a_sentence: an immunostain for a cytoplasmic marker
    spellings: [cytoplasm]
    takes_marker: true
    markers: [keratin, ck5, ck56, ck7, ck8, ck18, ck19, ck20, cd68, cd163, vimentin, desmin, sma, s100, melana, hmb45, synaptophysin,
      chromogranin, calretinin, napsina, trypsin, gfap, psa, amacr, bcl2, granzymeb, betacatenin, p16]
    mapper: immunostain
    compartment: cytoplasm
    analyzers: [cytoplasm, stained_area]
  - name: membrane
    label: Membrane marker
    in_a_sentence: an immunostain for a membrane marker
    spellings: [membranous]
    takes_marker: true
    markers: [her2, pdl1, pd1, egfr, ecadherin, epcam, cldn18, trop2, cd3, cd4, cd5, cd8, cd10, cd19, cd20, cd30, cd31, cd34, cd45, cd56,
      cd138, betacatenin]
    mapper: immunostain
    compartment: membrane
    analyzers: [membrane, stained_area]

# Names of one marker, in lower-case letters and digits.
same_markers:
  - [pr, pgr]
  - [keratin, cytokeratin, pankeratin, pancytokeratin, panck, ck, ae1ae3, cam52, oscar]
  - [her2, her2neu, erbb2, cerbb2]
  - [pdl1, cd274]
  - [betacatenin, bcatenin]
  - [sma, asma, alphasma]
  - [melana, mart1]
  - [cd45, lca]

# Nuclear markers that are counted outside the tumor too.
immune_markers: [foxp3, pax5, tbet, mum1]

# An immunostain's cells are not typed. Its positive cells are taken for one of these kinds only if its marker is listed.
markers_of_cells:
  "(lymphocyte|lymphocytic|lymphoid|til|stil)": [cd2, cd3, cd4, cd5, cd7, cd8, cd19, cd20, cd45, cd45ro, cd79a, cd103, foxp3, pax5, tbet, pd1, granzymeb]
  t cell: [cd2, cd3, cd4, cd5, cd7, cd8, cd45ro, cd103, foxp3, tbet, pd1, granzymeb]
  b cell: [cd19, cd20, cd79a, pax5]
  macrophage: [cd68, cd163, cd204, cd206, iba1]

# Questions to an immunostain that no one measurement answers. The first that is asked for is the answer, and the others follow in its details.
# `spots` are the fields of 500 cells to show. One that `gives_way` leaves a question to the measurement that it names.
aspects:
  strongest:
    terms: [strongest, darkest, brownest, "most (intense|intensely|strongly)", "(highest|greatest|maximum) intensity"]
    says: The most strongly stained field is shown, where {strongest} of the cells are positive. Staining is {grades} of {cells}.
    spots: [strongest]
  spread:
    terms: [diffuse, diffusely, focal, focally, patchy, scattered, uniform, uniformly, even, evenly, uneven, homogeneous, homogenous, heterogeneous,
      heterogenous, heterogeneity, variable, vary, distribution, distributed, pattern, widespread, extensive, everywhere, throughout]
    says: Of {cells}, {positive} are positive. Among fields of 500 cells, that share runs from {least} to {most}.
    spots: [most, least]
    note: No cut-off between focal and diffuse is agreed.
  loss:
    terms: [loss, lost, lose, retained, retain, preserved, intact, deficient, absent]
    says: Of {cells}, {negative} are negative and {positive} positive. Whether that is a loss is for you to judge, against cells that should stain.
    spots: [least, most]
  negative:
    terms: [negative, negativity, unstained, "(not|non|no) (stain|stained|staining|positive|express|expression)", "(least|lowest|weakest) [stained|staining|positive|positivity|expression]", cold spot]
    says: Of {cells}, {negative} are negative. In the least stained field, {least} are positive.
    spots: [least]
  intensity:
    terms: [strong, strongly, moderate, moderately, weak, weakly, faint, intense, intensity]
    says: Staining is {grades} of {cells}.
    spots: [strongest]
    gives_way: true
  name:
    terms: ["(what|which) [kind of|type of] [ihc] (stain|immunostain|marker|antibody|ihc) (is this|is it|is that|was used|is used|was done|do we have)",
      "(what|which) [this] (stain|immunostain|antibody) [used] ?", "name of [this] (stain|marker|antibody)", "stained (with|for) ?", "is (this|it) [a|an] (ihc|immunostain)"]
    says: The stain is {stain}, as you gave it, and it is read in the {compartment}.
  threshold:
    terms: [threshold, cutoff, cut off, "what counts as positive"]
    says: "{method}"
  describe:
    terms: [describe, description, summarize, summary, overview, "(comment|report) on", tell me about, what do you see, look like, looking at, findings,
      "what is this ?", "what do [this] (slide|stain|section) show"]
    says: The stain is {stain}. Of {cells}, {positive} are positive; staining is {grades}.
    spots: [most, least]
  count:
    terms: ["(how many|number of) [tumor] (cells|nuclei)", "(cell|nuclei) count", "count [all] (cells|nuclei)"]
    says: Of {cells}, {positive} are positive and {negative} negative.
    gives_way: true
  # Any other question about the stain is declined so.
  other:
    says: That is not measured on this slide, whose stain is {stain}; only the number and strength of the cells with a positive {compartment} are.
    spots: [most, least]
    note: Cells are not typed. To count in one part of the tissue, name a region for it and ask in that.
# The words for where a stain lies. One that is not the stain's own makes a question `other`.
compartments: {nucleus: [nuclear], cytoplasm: [cytoplasm, cytoplasmic], membrane: [membrane, membranous]}
# What may stand beside an aspect: these words, and these kinds of term from measurements.yaml.
beside_aspects:
  words: [how, or, for, vs, any, some, rather than, just, mostly, most, mainly, completely, entirely, more, express, expressed, stain, immunostain, ihc, dab, chromogen, result, used, brief, briefly, short, write, microscopic]
  kinds: [plain, of, stop, and, cell, tissue, core, piece, count, share, much, area, where, which, positive, marker, ki, tumor]

# What an immunostain cannot answer, as `refusals` in language.yaml.
refusals:
  - terms: [amplified, amplification, fish, cish, sish, ish, in situ hybridization, cep 17, copy number, "(signals|copies|dots) per (nucleus|cell)"]
    reason: That needs in-situ hybridization, whose signals are not read here.
    is_elsewhere: true
  - terms: [nottingham, elston, bloom, gleason, "(tumor|histologic|histological|nuclear|high|low|intermediate) grade", "what grade [is] [it|this] [tumor|cancer|carcinoma] ?", "grade [of] [this] (tumor|cancer|carcinoma)",
      "(well|moderately|poorly) differentiated"]
    reason: A tumor is graded on the H&E.
    help: Build a bank of that section, and ask there.
    is_elsewhere: true

# Questions for a clinical score are declined, and get its ingredients.
categories:
  reason: No clinical score or category is given, since none has been validated here.
  ingredients: [positive_share, tumor_positive_share, h_score, membrane_intensity, membrane_completeness]
  scores: [tps, cps, "(tumor|tumor cell) proportion score", "combined [positive|positivity] score", "(ic|immune cell) score", allred, irs,
    immunoscore, asco, herceptest, equivocal, ultralow, "her 2 [ultra] low", eligible, eligibility, trastuzumab, herceptin, enhertu,
    pembrolizumab, keytruda, immunotherapy]
  # These ask for one only of the markers below, and only where no measurement is named.
  markers: [her2, pdl1, cldn18, egfr]
  verdicts: [status, score, category, class, classify, classification, "(marker|stain|staining|ihc) grade", "grade [of] (marker|stain|staining)", result, interpret, interpretation, overexpressed, overexpression,
    high, low]
  measured: [h score, hscore, histoscore, density, area, intensity, completeness, complete]
