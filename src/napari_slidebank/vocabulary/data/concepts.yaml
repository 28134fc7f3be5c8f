# What questions are about. A question goes to the matched concept of highest priority (1 to 9, default 5).
# The terms of a concept's signals lead to it too. Hints count only when nothing else matches.
# A signal that no concept lists gets one of its own.
concepts:
  overview:
    label: Overview
    terms: [describe, description, summarize, summary, overview, "what [do|can] you see",
      "what is (seen|shown|visible|this)", "(main|key|other|additional|microscopic|histologic) findings",
      "what (on|in) [this] (slide|image|section|biopsy)", "what does (this|the) (slide|image|section) show", microscopic appearance, tell me about,
      "(write|generate|draft|give|provide) [me] [a|the] [short|brief] [pathology|microscopic] report", pathology report]
    hints: [findings, found, observed, features, abnormal, abnormality, show, characteristics, changes]
    signals: [tumor, stroma, lymphocytes, adipose, necrosis, normal_epithelium, muscle, blood, mucin, other_benign]
    priority: 1
    task: report
  tumor_presence:
    label: Tumor presence
    terms: [lesion, mass]
    signals: [tumor]
    priority: 2
    task: diagnosis
  tumor_type:
    label: Tumor type
    terms: ["(histologic|histological|histopathologic|histopathological|tumor|cancer|carcinoma|morphologic) (type|subtype|variant|pattern|classification)",
      "(type|kind|subtype|form|variant|sort) of [invasive|breast|lung] (tumor|cancer|carcinoma|malignancy|neoplasm|lesion)",
      subtype, diagnosis, diagnose, diagnosed, classification, classified, classify, growth pattern,
      "(ductal|lobular) or (ductal|lobular)"]
    hints: [histology, pattern, conclusion, disease]
    signals: [tumor, invasive_carcinoma, adenocarcinoma, invasive_ductal_carcinoma, invasive_lobular_carcinoma,
      squamous_cell_carcinoma, mucinous_carcinoma, signet_ring_carcinoma, papillary_carcinoma,
      micropapillary_carcinoma, tubular_carcinoma, medullary_carcinoma, metaplastic_carcinoma, neuroendocrine_tumor,
      small_cell_carcinoma, non_small_cell_carcinoma, urothelial_carcinoma, basal_cell_carcinoma,
      clear_cell_carcinoma, sarcoma, lymphoma, melanoma, benign_neoplasm, fibroadenoma, adenoma]
    priority: 3
    task: diagnosis
  tumor_grade:
    label: Tumor grade
    terms: [grade, grading, graded, nuclear grade, differentiation, differentiated, nottingham, bloom, richardson,
      elston, scarff, sbr, mbr, gleason, fuhrman, isup, "(histologic|histological|total|combined|overall) score",
      how aggressive]
    hints: [score]
    signals: [low_grade, intermediate_grade, high_grade, marked_pleomorphism, high_mitotic_activity,
      low_tubule_formation, nuclear_enlargement]
    priority: 6
    task: diagnosis
  tumor_size:
    label: Tumor size
    terms: [size, sized, diameter, dimension, "how (big|large|wide|small|long is)", measure, measurement, measuring,
      measured, "(larger|bigger|smaller|wider) than", span, "(greatest|maximum|maximal|largest) extent", longest axis,
      length, width, mm, cm, "how many (mm|cm|um)"]
    signals: [tumor]
    priority: 6
    measurement: tumor_diameter
    task: diagnosis
  tissue_area:
    label: Tissue area
    terms: ["(tissue|section) (area|size)", "(area|size|amount) of [the] (tissue|section)", how much tissue,
      "how (big|large) is [the|this] (tissue|section)"]
    priority: 6
    measurement: tissue_area
  tissue_composition:
    label: Tissue composition
    terms: [composition, composed, percentage, "%", proportion, fraction, share, ratio, how much, "how many (%|square mm)", half, third of,
      quarter, majority, predominates, predominant, predominantly, dominant, dominates, mostly, mainly, commonest,
      "(most|least) (abundant|common|prevalent|of)", "main (tissue|component|constituent)",
      "(more|less) (abundant|common|prevalent)", "(largest|greatest|smallest|larger) (area|part|portion|component)", "(area|amount) of",
      "(tumor|fat|stroma|stromal|adipose|lymphocyte|necrosis) (burden|content|purity|load|area)", "(total|what is the) area", mm 2, square mm,
      "made (of|up)"]
    signals: [tumor, stroma, lymphocytes, adipose, necrosis, normal_epithelium, muscle, blood, mucin, other_benign]
    priority: 6
    measurement: composition
  tissue_types:
    label: Tissue types
    terms: ["(which|what) tissue", "(tissue|cell) type", "(type|kind|sort) of (tissue|cell)"]
    signals: [tumor, stroma, lymphocytes, adipose, necrosis, normal_epithelium]
    priority: 2
  necrosis:
    label: Necrosis
    terms: [comedo]
    signals: [necrosis, comedo_necrosis]
  debris:
    label: Debris
    signals: [debris]
    priority: 4
  margin_status:
    label: Margin status
    terms: [margin, ink, inked, "resection (edge|line|status)", clearance, r status, "(distance|how far|how close)"]
    signals: [margin_involvement]
    priority: 7
    task: diagnosis
  lymphovascular_invasion:
    label: Lymphovascular invasion
    terms: [lympho vascular, lymph vascular, angiolymphatic, vascular, lymphatic, vessel, vein,
      venous, emboli, intravascular, angioinvasive, emvi]
    signals: [lymphovascular_invasion]
    priority: 7
    task: diagnosis
  perineural_invasion:
    label: Perineural invasion
    terms: [nerve, neural, neurotropism]
    signals: [perineural_invasion]
    priority: 7
    task: diagnosis
  invasion:
    label: Invasion
    terms: [invasion, "(invasive|invasion) (front|edge)", invade, invading, invasiveness, microinvasion, infiltrate into]
    signals: [lymphovascular_invasion, perineural_invasion, tumor_budding, extranodal_extension]
    priority: 4
    task: diagnosis
  nodal_metastasis:
    label: Nodal metastasis
    terms: ["[lymph] node", nodal, sentinel]
    signals: [nodal_metastasis, metastatic_tumor, extranodal_extension]
    priority: 7
    task: diagnosis
  cellularity:
    label: Cellularity
    terms: [cellular, "(cell|nuclear) density", crowded]
    signals: [high_cellularity]
  nuclear_pleomorphism:
    label: Nuclear pleomorphism
    terms: [nuclei, nuclear, nuclear size, "size of [the] [tumor] nuclei", "how (big|large) are [the] nuclei",
      nucleoli, chromatin, atypical]
    signals: [marked_pleomorphism, nuclear_enlargement, nuclear_atypia, prominent_nucleoli]
  mitotic_activity:
    label: Mitotic activity
    terms: [mitotic, "mitotic (count|rate|index|score)", proliferative activity]
    signals: [high_mitotic_activity, mitotic_figures]
  tubule_formation:
    label: Tubule formation
    terms: [tubule, "(tubular|gland|glandular) (formation|differentiation)"]
    signals: [low_tubule_formation]
  lymphocytes:
    label: Lymphocytes
    terms: [lymphoid, immune]
    signals: [lymphocytes, tumor_infiltrating_lymphocytes, inflammatory_cells, inflammation]
  stroma:
    label: Stroma
    terms: [fibrous]
    signals: [stroma, desmoplasia, fibrosis]
  adipose:
    label: Fat
    signals: [adipose, fat_necrosis]
  normal_tissue:
    label: Normal tissue
    terms: [normal, healthy, "(non neoplastic|uninvolved|surrounding|background) [breast] (tissue|parenchyma)",
      mucosa]
    hints: [epithelium, parenchyma]
    signals: [normal_epithelium, normal_tissue]
    priority: 4
  in_situ_disease:
    label: In-situ disease
    terms: [intraductal]
    signals: [in_situ_carcinoma, ductal_carcinoma_in_situ, lobular_carcinoma_in_situ]
    task: diagnosis
  precursor_lesions:
    label: Dysplasia and hyperplasia
    terms: [precursor, precancerous, premalignant]
    signals: [dysplasia, high_grade_dysplasia, low_grade_dysplasia, hyperplasia]
    task: diagnosis
  acute_or_granulomatous_inflammation:
    label: Acute or granulomatous inflammation
    signals: [acute_inflammation, granuloma]
  calcification:
    label: Calcification
    signals: [calcification]
  tumor_budding:
    label: Tumor budding
    signals: [tumor_budding]
  mucin:
    label: Mucin
    signals: [mucin]
  blood:
    label: Blood
    signals: [blood]
  hemorrhage:
    label: Hemorrhage
    signals: [hemorrhage]
  ulceration:
    label: Ulceration
    signals: [ulceration]
  keratinization:
    label: Keratinization
    signals: [keratinization]
  artifacts:
    label: Artifacts
    terms: [artifact, artefact]
    signals: [crush, fold]
  muscle:
    label: Muscle
    signals: [muscle]

  # What H&E cannot show. A statement that uses one of these terms is a claim about the concept.
  receptor_status:
    label: Receptor status
    terms: [receptor, er, pr, pgr, "(estrogen|progesterone|androgen|hormone|hormonal) [receptor]", "her 2 [neu]",
      "c erb [b] 2", erbb 2, erb b 2, cerbb 2, neu, herceptest, triple negative, tnbc, allred,
      "hr (status|positive|negative)", human epidermal growth factor]
    priority: 9
    task: diagnosis
    decline:
      reason: Receptor status cannot be seen on an H&E slide.
      help: It needs immunohistochemistry for ER, PR and HER2, with in-situ hybridization if HER2 is equivocal.
  immunostains:
    label: Immunostains
    terms: [ihc, immunohistochemistry, immunohistochemical, immunohistochemically, immunostain, immunostaining,
      immunoprofile, immunophenotype, immunoreactivity, immunoperoxidase, special stain, ki 67, mib 1,
      proliferation index, pd l 1, pdl 1, "p (53|63|16|40)", cytokeratin, ck, cd, e cadherin, ttf 1, cdx 2, gata 3,
      s 100, marker, biomarker, overexpression, overexpressed]
    hints: [expression, staining, antibody]
    priority: 8
    task: diagnosis
    decline:
      reason: Protein expression cannot be seen on an H&E slide.
      help: It needs immunohistochemistry or a special stain on another section.
  molecular_tests:
    label: Molecular tests
    terms: [molecular, mutation, mutated, mutant, mutational, gene, genetic, genomic, sequencing, fish, cish,
      in situ hybridization, amplification, amplified, msi, mss, microsatellite, mismatch repair, mmr, dmmr, kras,
      nras, braf, egfr, alk, brca, tp 53, pik 3 ca, idh, oncotype, mammaprint, pam 50, recurrence score,
      "luminal (a|b)", basal like, ploidy, dna, rna, s phase, flow cytometry, methylation, hpv, ebv, wild type]
    priority: 9
    task: diagnosis
    decline:
      reason: Molecular results cannot be seen on an H&E slide.
      help: They need a molecular test or immunohistochemistry.
  survival:
    label: Survival and prognosis
    terms: [survival, survive, survived, surviving, vital status, alive, dead, deceased, die, died, death, mortality,
      life expectancy, lifespan, "(to|will|patient) live", prognosis, prognostic, outcome, outlook, recur,
      recurrence, relapse, disease free, progression free, os, dfs, pfs, follow up, cured, curable, come back, fatal,
      "how (long|many years|many months|much time) (has|have|do|will|did|can)", "(years|months|days) (left|to death)"]
    priority: 9
    task: treatment
    decline:
      reason: Survival and outcome cannot be read from a slide.
      help: They need clinical follow-up.
  treatment:
    label: Treatment
    terms: [treatment, treat, treated, therapy, therapeutic, chemotherapy, chemo, radiotherapy, radiation,
      immunotherapy, "(hormone|hormonal|endocrine) (therapy|treatment)", adjuvant, neoadjuvant, drug, medication,
      tamoxifen, trastuzumab, herceptin, management, managed, recommend, recommended, recommendation, next step,
      do next, "(need|needs|require|undergo) [further|more] surgery"]
    priority: 8
    task: treatment
    decline:
      reason: Treatment cannot be decided or read from a slide.
      help: It needs the full report, the stage and the clinical team.
  tumor_stage:
    label: Stage
    terms: [stage, staging, staged, tnm, ptnm, ajcc, uicc, figo, dukes, "(pt|pn|pm|ypt|ypn) [0|1|2|3|4|x]",
      "(t|n|m) (category|classification)", "t (1|2|3|4)", "n (0|1|2|3)", "m (0|1)"]
    priority: 8
    task: diagnosis
    decline:
      reason: One slide cannot give the stage.
      help: It needs the whole specimen, the lymph nodes and imaging.
  node_count:
    label: Lymph node count
    terms: ["(how many|number of|count of) [positive|involved|negative] [sentinel|axillary|regional] [lymph] nodes",
      "[lymph] node (count|ratio|yield)"]
    priority: 8
    task: diagnosis
    decline:
      reason: One slide cannot give the number of lymph nodes.
      help: It needs every node in the specimen.
  distant_metastasis:
    label: Distant metastasis
    terms: ["distant (metastasis|spread|disease|organ|site)", "(liver|lung|bone|brain) metastasis",
      "(metastasis|metastasized|spread) to [the] (liver|lung|bone|brain|other)"]
    priority: 8
    task: diagnosis
    decline:
      reason: One slide cannot show spread to other organs.
      help: It needs imaging or a biopsy of that site.
  clinical_facts:
    label: Clinical and clerical facts
    terms: [age, aged, how old, years old, sex, gender, race, ethnicity, "(patient|doctor) name",
      "name of [the] (patient|doctor)", date, accession, record number, hospital, laboratory, surgeon, physician,
      signed, history, symptom, "(patient present|presented) with", clinical, pre operative, pre operatively,
      preoperative, preoperatively, smoker, smoking, menopausal, mammogram, mammography, imaging, ultrasound, mri,
      serum, blood test, hiv, "hepatitis (b|c|status|serology)", psa, cea, frozen section, fs, laterality, "(which|what) (side|breast)",
      left or right, right or left, "(which|what) [surgical] (procedure|surgery|operation)",
      "(type|kind) of [surgical] (procedure|surgery|operation|specimen|biopsy)"]
    hints: [procedure, surgery, operation, mastectomy, lumpectomy, test, testing, studies, performed, who, when,
      purpose, reason, quadrant, o'clock]
    priority: 8
    task: report
    decline:
      reason: Clinical and clerical facts are not in the tissue.
      help: Look in the request form or the patient's record.
  gross_findings:
    label: Gross findings
    terms: [gross, grossly, macroscopic, macroscopically, weight, weigh, weighed, weighing, grams,
      "(specimen|breast) (size|dimensions)", "(size|dimensions) of [the] (specimen|skin ellipse)", cassette,
      "how many (blocks|specimens|slides)", fixation, fixative, formalin]
    hints: [color, consistency, received, labeled]
    priority: 8
    task: report
    decline:
      reason: Gross findings are not on the slide.
      help: Look in the gross description of the specimen.
