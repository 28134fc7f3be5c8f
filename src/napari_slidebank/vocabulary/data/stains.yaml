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

# Questions for a clinical score are declined, and get its ingredients.
categories:
  reason: No clinical score or category is given, since none has been validated here.
  ingredients: [positive_share, tumor_positive_share, h_score, membrane_intensity, membrane_completeness]
  scores: [tps, cps, "(tumor|tumor cell) proportion score", "combined [positive|positivity] score", "(ic|immune cell) score", allred, irs,
    immunoscore, asco, herceptest, equivocal, ultralow, "her 2 [ultra] low", eligible, eligibility, trastuzumab, herceptin, enhertu,
    pembrolizumab, keytruda, immunotherapy]
  # These ask for one only of the markers below, and only where no measurement is named.
  markers: [her2, pdl1, cldn18, egfr]
  verdicts: [status, score, category, class, classify, classification, grade, result, interpret, interpretation, overexpressed, overexpression,
    amplified, high, low]
  measured: [h score, hscore, histoscore, density, area, intensity, completeness, complete]
