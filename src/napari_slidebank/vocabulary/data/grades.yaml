# The schemes of the grading worksheet. docs/measurements.md explains each key.
schemes:
  nottingham:
    label: Nottingham grade
    example: What is the Nottingham grade?
    meant_for: invasive breast carcinoma
    source: Elston and Ellis, Histopathology 1991, with the WHO's mitotic counts per mm² (Breast Tumours, 2019).
    names: [nottingham, breast, mammary, "elston [and] [ellis]", "[modified] [scarff] bloom [and] richardson", sbr, msbr, mbr, nhg,
      "(invasive|infiltrating) (ductal|duct|lobular) (carcinoma|cancer)", lobular carcinoma, idc, ilc]
    parts:
      tubule_formation:
        label: Tubule formation
        names: &glands ["(tubule|gland|acinus) [formation|forming]", "(tubular|glandular|acinar) (formation|differentiation|score)", tubular, "(form|forming|make) (gland|tubule)"]
        signal: low_tubule_formation
        scores:
          - {label: "over 75%", words: [prominent, extensive, high, well formed]}
          - {label: "10 to 75%", words: [moderate]}
          - {label: "under 10%", words: [low, poor, little, minimal]}
        measured_by:
          - {measurement: gland_formation, cutoffs: [75, 10], says: "{value} of the tumor forms glands"}
      nuclear_pleomorphism:
        label: Nuclear pleomorphism
        names: ["[nuclear] (pleomorphism|pleomorphic|anisonucleosis)", "nuclear (grade|score|size|variation|variability|enlargement)", "(size|variation) (of|in) [tumor] nuclei",
          "(large|big|enlarged|uniform|variable|varied|monomorphic|monotonous) [tumor] nuclei", "nuclei (vary|large|big|enlarged|uniform|variable|monomorphic|monotonous)"]
        short_names: [nuclei, nuclear, atypia, nuclear atypia, pleo]
        signal: marked_pleomorphism
        scores:
          - {label: mild, words: [mild, mildly, minimal, slight, low, uniform, monomorphic, monotonous, bland]}
          - {label: moderate, words: [moderate, moderately, intermediate]}
          - {label: marked, words: [marked, markedly, severe, high, highly, prominent, striking]}
        # The published 1.5 and 2 times the area of a benign epithelial nucleus, which is about 1.5 times a lymphocyte's.
        # No cut-off for variation is published. Benign epithelium stays under the first of these, unless it is reactive.
        measured_by:
          - {measurement: nuclear_variation, cutoffs: [35, 45], says: "nuclei vary in area by {value}"}
          - {measurement: nuclear_size, cutoffs: [2.25, 3], says: "their mean area is {value} a lymphocyte's"}
        caveat: No set with pathologists' scores has tested these cut-offs, and nucleoli and chromatin are not measured.
      mitotic_count:
        label: Mitotic count
        names: [mitosis, "mitotic [count|activity|rate|index|figures]"]
        signal: high_mitotic_activity
        scores:
          - {label: up to 3.6 per mm², words: [low, rare, few, infrequent]}
          - {label: 3.7 to 7.3 per mm², words: [moderate, intermediate]}
          - {label: over 7.3 per mm², words: [high, brisk, frequent, numerous, abundant]}
        measured_by:
          - {measurement: mitotic_count, cutoffs: [3.65, 7.3], says: "the mitotic count is {value}"}
    grades:
      - {totals: [3, 4, 5], label: well differentiated, signal: low_grade, words: [well, low]}
      - {totals: [6, 7], label: moderately differentiated, signal: intermediate_grade, words: [moderate, moderately, mod, intermediate]}
      - {totals: [8, 9], label: poorly differentiated, signal: high_grade, words: [poor, poorly, high]}
  colorectal:
    label: Colorectal grade
    example: What is the colorectal grade?
    meant_for: colorectal adenocarcinoma
    source: WHO Classification of Digestive System Tumours, 2010. Its edition of 2019 calls grades 1 and 2 low grade, and grades the least differentiated part.
    names: [colorectal, colon, colonic, rectal, rectum, sigmoid, cecum, large bowel, crc]
    parts:
      gland_formation:
        label: Gland formation
        names: *glands
        scores:
          - {label: "over 95%"}
          - {label: "50 to 95%"}
          - {label: "under 50%"}
        measured_by:
          - {measurement: gland_formation, cutoffs: [95, 50], says: "{value} of the tumor forms glands"}
    grades:
      - {totals: [1], label: "well differentiated, low grade", signal: low_grade, words: [well, low]}
      - {totals: [2], label: "moderately differentiated, low grade", signal: intermediate_grade, words: [moderate, moderately, mod, intermediate, low]}
      - {totals: [3], label: "poorly differentiated, high grade", signal: high_grade, words: [poor, poorly, high]}

words:
  grade: [grade, grading, graded, differentiated, differentiation, undifferentiated, anaplastic, "(g|nhg) (1|2|3)"]
  score: [score, scored, scoring, total, points]
  # With one of these, a text does not simply name a grade or a score.
  hedge: ["no", not, non, never, than, least, most, above, below, over, under, higher, lower, worse, better, "<", ">", "≥", "≤"]
  # A question on grade may hold these. Any other word that is not ordinary means that something else is to be graded.
  plain: [histologic, histological, pathologic, pathological, tumor, cell, nuclei, lymphocyte, combined, system, scheme, worksheet, criteria, base, based, assigned,
    modified, patient, degree, level, form, formation, size, shape, vary, compared, provisional, proposed, component, part, breakdown, tier, i, iv, g]
