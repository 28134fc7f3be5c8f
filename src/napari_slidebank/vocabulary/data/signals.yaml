# Local findings. In a term, (a|b) is a choice and [a|b] an optional choice.
# Case, hyphens, plurals and British spelling make no difference. The longest term wins.
signals:
  tumor:
    label: Tumor
    terms: ["[malignant] (tumor|neoplasm)", cancer, cancerous, malignancy, malignant, neoplasia, neoplastic, carcinoma,
      tumoral, "(tumor|malignant|neoplastic|cancer) (epithelium|epithelial cells|glands|mass|nodule|deposit|lesion|process|growth|proliferation|disease)"]
    opposites: [benign, "non (tumor|tumoral|neoplastic|malignant|cancerous)", nonneoplastic, nonmalignant, noncancerous,
      "(this|it|slide|section|specimen|sample|biopsy) is (normal|healthy) tissue", "is (this|it) (normal|healthy) tissue"]
    looks_like: crowded atypical cells with large dark nuclei in irregular nests, glands or sheets
    look_in: [tumor]
  stroma:
    label: Stroma
    terms: [stromal, "(fibrous|connective|fibroconnective|fibrocollagenous) (tissue|stroma)", collagen]
    looks_like: pink collagen fibers with scattered spindle cells
    look_in: [stroma]
  lymphocytes:
    label: Lymphocytes
    terms: [lymphocytic, "(lymphocytic|lymphoid|lymphocyte|lymphoplasmacytic) (infiltrate|infiltration|cells|tissue|aggregate|inflammation)",
      "chronic (inflammation|inflammatory infiltrate|inflammatory cells)"]
    looks_like: dense small round dark cells with little cytoplasm
    kind_of: inflammatory_cells
    look_in: [lymphocytes]
  adipose:
    label: Adipose tissue
    terms: [fat, fatty, adipocytes, "mature (fat|adipose|adipocytes)", fibroadipose, fibrofatty]
    looks_like: large empty round cells with thin walls
    look_in: [adipose]
  necrosis:
    label: Necrosis
    terms: [necrotic, "necrotic (debris|material)", "dead (tissue|cells)", "(tumor|tumor cell|tumoral) necrosis"]
    looks_like: pink granular debris with nuclear fragments and ghost cells
    look_in: [necrosis, debris, tumor]
  normal_epithelium:
    label: Normal epithelium
    terms: ["(normal|benign|non neoplastic|unremarkable|healthy) [colonic|colon|colorectal|gastric|breast|squamous|glandular]
      (epithelium|mucosa|glands|crypts|ducts|lobules|epidermis|epithelial cells)",
      "[colonic|colon|colorectal|intestinal] (mucosa|mucosal glands)"]
    kind_of: normal_tissue
    looks_like: evenly spaced regular glands or layers with small uniform nuclei
    look_in: [normal_epithelium]
  normal_tissue:
    label: Normal tissue
    terms: ["(normal|healthy|uninvolved) [appearing|looking] (tissue|parenchyma)"]
    looks_like: orderly tissue with small uniform nuclei
    look_in: [normal_epithelium, adipose, stroma]
  other_benign:
    label: Other benign tissue
    terms: [other benign]
    looks_like: brain, cartilage, bone, marrow, red pulp, pus or sheets of histiocytes
    look_in: [other_benign]
  debris:
    label: Debris, blood or mucus
    terms: [debris, cellular debris]
    looks_like: loose material without living cells, such as dead cells, blood or mucus
    look_in: [debris, necrosis]
  high_cellularity:
    label: High cellularity
    terms: [hypercellular, hypercellularity, "(highly|densely|very) cellular", "(increased|dense) cellularity",
      "cellularity (high|increased)", "high (cell|nuclear) density", "(crowded|densely packed) (cells|nuclei)"]
    opposites: [hypocellular, paucicellular, acellular, low cellularity, "cellularity (low|not high|not increased)", sparsely cellular]
    looks_like: tightly packed nuclei with little space between them
    look_in: [tumor, lymphocytes]
  nuclear_enlargement:
    label: Nuclear enlargement
    terms: ["(enlarged|large) [,|and] [hyperchromatic|vesicular|irregular|atypical] nuclei",
      "nuclei (enlarged|large)", nucleomegaly, karyomegaly, increased nuclear size]
    opposites: [small nuclei, "nuclei (small|not enlarged)", normal sized nuclei]
    looks_like: nuclei more than twice the size of a lymphocyte
    look_in: [tumor]
  marked_pleomorphism:
    label: Marked pleomorphism
    terms: ["[marked|severe|prominent|significant|striking|high] [nuclear] (pleomorphism|anisonucleosis)",
      "[nuclear] pleomorphism (marked|severe|high|score 3)", "[markedly|highly] pleomorphic [nuclei]", "nuclei [markedly|highly] pleomorphic",
      "(marked|severe) [nuclear|cytologic] atypia", "nuclear grade (3|high)", high nuclear grade, bizarre nuclei]
    opposites: ["(mild|minimal|slight|moderate|low) [nuclear] pleomorphism", "[nuclear] pleomorphism (mild|minimal|moderate|low|score 1|score 2)",
      "(uniform|monomorphic|monotonous|bland) (nuclei|cells)", "nuclei (uniform|monomorphic|bland|not pleomorphic)",
      "(mildly|moderately) pleomorphic [nuclei]", "nuclear grade (1|i|2|low|intermediate)", "(low|intermediate) nuclear grade"]
    looks_like: nuclei that vary greatly in size and shape
    in_tumor: true
    look_in: [tumor]

  # Patterns. More of them are under "Other findings".
  glands:
    label: Glands
    terms: [glandular, "(glandular|acinar|tubular|cribriform) (structures|pattern|architecture|growth|areas|epithelium|lumina)",
      gland forming, acini, ducts]
    looks_like: epithelium around a lumen
    look_in: [normal_epithelium, tumor]
  papillae:
    label: Papillae
    terms: [papilla, villi, papillary, villous, "(papillary|villous) (structures|pattern|architecture|growth|areas|fronds|features|projections)",
      fibrovascular cores]
    looks_like: fingers of epithelium on a core of stroma
    look_in: [normal_epithelium, tumor]
  solid_sheets:
    label: Solid sheets
    terms: [solid, "solid (growth|sheets|nests|areas|architecture|pattern|component) [pattern]", "sheet like [growth]"]
    looks_like: sheets or large nests of packed cells without lumina
    look_in: [tumor]
  squamous_epithelium:
    label: Squamous epithelium
    terms: ["[stratified] squamous (epithelium|mucosa|lining|cells|areas|nests|component)", epidermis]
    looks_like: layers of polygonal pink cells
    look_in: [normal_epithelium, tumor]
  spindle_cells:
    label: Spindle cells
    terms: [spindled, spindling, "(spindle|spindled) [cell] (cells|areas|component|morphology|pattern|growth|features)", fascicles]
    looks_like: a cellular growth of long cells in bundles
    look_in: [tumor, stroma]
  single_cells:
    label: Single cells
    terms: ["(single|indian) (file|filing) [pattern|growth]", "(discohesive|dyscohesive) [cells|growth]",
      "single cell (infiltration|growth|pattern)"]
    looks_like: atypical or epithelioid cells that lie singly or in files
    look_in: [tumor, stroma]
  blood_vessel:
    label: Blood vessels
    terms: [vessel, vein, artery, arteriole, venule, vasculature]
    looks_like: a lumen with a flat lining, often with red cells or a muscular wall
    look_in: [stroma, blood]
  nerve:
    label: Nerves
    terms: ["nerve (bundle|fiber|twig|trunk)", peripheral nerve, ganglion, ganglia]
    looks_like: a round bundle of pale wavy fibers in a thin sheath
    look_in: [stroma]
  pigment:
    label: Pigment
    terms: [pigmented, pigmentation, pigment deposition]
    looks_like: black, brown or golden granules
    look_in: [stroma]
  crush:
    label: Crush artifact
    terms: [crushed, crushing, "(crush|crushing|cautery|thermal|squeeze) (artifact|artefact|effect|injury)",
      "(crushed|cauterized|smeared) (tissue|cells|nuclei|areas)", cautery]
    looks_like: dark smeared nuclei
    look_in: [tumor, lymphocytes]
  fold:
    label: Folds
    terms: [folded, folding, wrinkles, "(tissue|section) (folds|folding)", "(fold|folding) (artifact|artefact)", folded tissue]
    looks_like: a dark band where the section lies double
    look_in: [stroma]
  ink:
    label: Ink
    terms: ["(surgical|marking) (ink|dye)"]
    looks_like: black, blue or green dye on the edge of the tissue
    look_in: [stroma]

  # Tumor types
  invasive_carcinoma:
    label: Invasive carcinoma
    terms: ["(invasive|infiltrating|infiltrative) [mammary|breast] (carcinoma|cancer|tumor|malignancy|component|disease)", invasive,
      stromal invasion]
    looks_like: irregular nests of atypical epithelial cells infiltrating stroma
    kind_of: tumor
    look_in: [tumor]
  adenocarcinoma:
    label: Adenocarcinoma
    terms: [adeno carcinoma, adenoca]
    looks_like: irregular crowded glands lined by atypical cells
    kind_of: tumor
    excludes: [squamous_cell_carcinoma, sarcoma, lymphoma, melanoma]
    look_in: [tumor]
  invasive_ductal_carcinoma:
    label: Invasive ductal carcinoma
    terms: ["[invasive|infiltrating] (ductal|duct) (carcinoma|adenocarcinoma|cancer) [nos|nst|of no special type|not otherwise specified]", idc,
      "[invasive] [breast] carcinoma [,] [of] (no special type|nst)", no special type]
    looks_like: cohesive nests, cords and tubules of atypical cells in fibrous stroma
    kind_of: invasive_carcinoma
    excludes: [invasive_lobular_carcinoma, squamous_cell_carcinoma, sarcoma, lymphoma, melanoma]
    look_in: [tumor]
  invasive_lobular_carcinoma:
    label: Invasive lobular carcinoma
    terms: ["[invasive|infiltrating] lobular (carcinoma|adenocarcinoma|cancer)", ilc]
    looks_like: small discohesive cells in single files
    kind_of: invasive_carcinoma
    excludes: [invasive_ductal_carcinoma, squamous_cell_carcinoma, sarcoma, lymphoma, melanoma]
    look_in: [tumor]
  squamous_cell_carcinoma:
    label: Squamous cell carcinoma
    terms: ["(squamous|epidermoid) [cell] (carcinoma|cancer)", scc]
    looks_like: nests of polygonal pink cells with keratin pearls and intercellular bridges
    kind_of: tumor
    excludes: [adenocarcinoma, sarcoma, lymphoma, melanoma]
    look_in: [tumor]
  mucinous_carcinoma:
    label: Mucinous carcinoma
    terms: ["(mucinous|colloid) (carcinoma|adenocarcinoma)"]
    looks_like: clusters of tumor cells floating in pools of mucin
    kind_of: adenocarcinoma
    look_in: [tumor]
  signet_ring_carcinoma:
    label: Signet ring cell carcinoma
    terms: ["(signet ring|poorly cohesive) [cell] (carcinoma|adenocarcinoma)", signet ring cells]
    looks_like: single cells with a mucin vacuole that pushes the nucleus aside
    kind_of: adenocarcinoma
    look_in: [tumor]
  papillary_carcinoma:
    label: Papillary carcinoma
    terms: ["papillary (carcinoma|adenocarcinoma)"]
    looks_like: atypical cells on branching fibrovascular cores
    kind_of: tumor
    look_in: [tumor]
  micropapillary_carcinoma:
    label: Micropapillary carcinoma
    terms: [micropapillary adenocarcinoma]
    looks_like: small tufts of tumor cells in clear spaces
    kind_of: tumor
    look_in: [tumor]
  tubular_carcinoma:
    label: Tubular carcinoma
    looks_like: small angulated open tubules with one layer of cells
    kind_of: tumor
    look_in: [tumor]
  medullary_carcinoma:
    label: Medullary carcinoma
    looks_like: syncytial sheets of large cells among dense lymphocytes
    kind_of: tumor
    look_in: [tumor]
  metaplastic_carcinoma:
    label: Metaplastic carcinoma
    terms: [sarcomatoid carcinoma]
    looks_like: carcinoma with spindle, squamous or matrix-forming areas
    kind_of: tumor
    look_in: [tumor]
  neuroendocrine_tumor:
    label: Neuroendocrine tumor
    terms: ["neuroendocrine (carcinoma|neoplasm)", "carcinoid [tumor]", "(a|an) (net|nec)", pnet, pannet]
    looks_like: nests and ribbons of uniform cells with speckled chromatin
    kind_of: tumor
    look_in: [tumor]
  small_cell_carcinoma:
    label: Small cell carcinoma
    terms: ["small cell lung (cancer|carcinoma)"]
    looks_like: sheets of small dark molded cells
    kind_of: tumor
    look_in: [tumor]
  non_small_cell_carcinoma:
    label: Non-small cell carcinoma
    terms: ["non small cell lung (cancer|carcinoma)", nsclc]
    looks_like: nests of large atypical cells with ample cytoplasm
    kind_of: tumor
    excludes: [small_cell_carcinoma]
    look_in: [tumor]
  urothelial_carcinoma:
    label: Urothelial carcinoma
    terms: [transitional cell carcinoma]
    looks_like: thick disordered layers of atypical urothelium
    kind_of: tumor
    look_in: [tumor]
  basal_cell_carcinoma:
    label: Basal cell carcinoma
    terms: [bcc]
    looks_like: blue nests with peripheral palisading and clefts
    kind_of: tumor
    look_in: [tumor]
  clear_cell_carcinoma:
    label: Clear cell carcinoma
    terms: ["clear cell renal [cell] carcinoma"]
    looks_like: nests of cells with clear cytoplasm among fine vessels
    kind_of: tumor
    look_in: [tumor]
  sarcoma:
    label: Sarcoma
    terms: [leiomyosarcoma, liposarcoma, angiosarcoma]
    looks_like: fascicles of atypical spindle cells
    kind_of: tumor
    excludes: [lymphoma, melanoma]
    look_in: [tumor]
  lymphoma:
    label: Lymphoma
    looks_like: sheets of monotonous discohesive lymphoid cells
    kind_of: tumor
    excludes: [sarcoma, melanoma]
    look_in: [tumor, lymphocytes]
  melanoma:
    label: Melanoma
    terms: [malignant melanoma]
    looks_like: nests of large cells with big nucleoli and brown pigment
    kind_of: tumor
    excludes: [sarcoma, lymphoma]
    look_in: [tumor]
  metastatic_tumor:
    label: Metastatic tumor
    terms: ["metastatic [carcinoma|cancer|disease|deposit]", metastasis, metastasized, micrometastasis,
      macrometastasis]
    looks_like: nests of atypical cells foreign to the tissue around them
    kind_of: tumor
    look_in: [tumor]
  benign_neoplasm:
    label: Benign neoplasm
    terms: ["benign (tumor|lesion)"]
    looks_like: a circumscribed growth of bland cells
    look_in: [tumor, normal_epithelium]
  fibroadenoma:
    label: Fibroadenoma
    looks_like: compressed ducts in circumscribed fibrous stroma
    kind_of: benign_neoplasm
    look_in: [stroma, normal_epithelium]
  adenoma:
    label: Adenoma
    terms: ["(tubular|villous|tubulovillous) adenoma", adenomatous polyp]
    looks_like: crowded glands with elongated stratified nuclei
    kind_of: benign_neoplasm
    look_in: [tumor, normal_epithelium]

  # In-situ and precursor disease
  in_situ_carcinoma:
    label: In-situ carcinoma
    terms: ["[carcinoma] in situ [component|disease]", cis, "non invasive [carcinoma]", "noninvasive [carcinoma]"]
    looks_like: atypical cells confined within a smooth outline
    kind_of: tumor
    look_in: [tumor]
  ductal_carcinoma_in_situ:
    label: Ductal carcinoma in situ
    terms: [dcis, duct carcinoma in situ, "intraductal (carcinoma|component)", "in situ (ductal|duct) carcinoma"]
    looks_like: rounded ducts filled by atypical cells
    kind_of: in_situ_carcinoma
    look_in: [tumor]
  lobular_carcinoma_in_situ:
    label: Lobular carcinoma in situ
    terms: [lcis, in situ lobular carcinoma]
    looks_like: lobules distended by small uniform discohesive cells
    kind_of: in_situ_carcinoma
    look_in: [tumor]
  dysplasia:
    label: Dysplasia
    terms: [dysplastic, intraepithelial neoplasia]
    looks_like: epithelium with crowded dark nuclei and lost polarity
    look_in: [tumor, normal_epithelium]
  high_grade_dysplasia:
    label: High-grade dysplasia
    terms: [severe dysplasia]
    looks_like: complex epithelium with rounded nuclei and no polarity
    kind_of: dysplasia
    look_in: [tumor, normal_epithelium]
  low_grade_dysplasia:
    label: Low-grade dysplasia
    terms: [mild dysplasia]
    looks_like: elongated crowded nuclei that keep their polarity
    kind_of: dysplasia
    look_in: [tumor, normal_epithelium]
  hyperplasia:
    label: Hyperplasia
    terms: [hyperplastic, "(ductal|epithelial) hyperplasia"]
    looks_like: more layers or glands than normal, with bland nuclei
    look_in: [normal_epithelium]

  # Grade
  low_grade:
    label: Low grade
    terms: ["low [histologic|histological] grade", grade low,
      "[nottingham|histologic|histological|bloom richardson|sbr|who] grade (1|i|one) [of 3]", g 1,
      well differentiated, "nottingham [histologic] score [of] (3|4|5) [of 9]"]
    looks_like: well-formed glands with small uniform nuclei
    in_tumor: true
    excludes: [intermediate_grade, high_grade]
    look_in: [tumor]
  intermediate_grade:
    label: Intermediate grade
    terms: ["(intermediate|moderate) [histologic|histological] grade", "grade (intermediate|moderate)",
      "[nottingham|histologic|histological|bloom richardson|sbr|who] grade (2|two) [of 3]", g 2,
      "(moderately|mod|moderate) differentiated", "nottingham [histologic] score [of] (6|7) [of 9]"]
    looks_like: partly formed glands with moderately varied nuclei
    in_tumor: true
    excludes: [low_grade, high_grade]
    look_in: [tumor]
  high_grade:
    label: High grade
    terms: ["high [histologic|histological] grade", grade high,
      "[nottingham|histologic|histological|bloom richardson|sbr|who] grade (3|three) [of 3]", g 3,
      "(poorly|poor) differentiated", "nottingham [histologic] score [of] (8|9) [of 9]", undifferentiated,
      anaplastic]
    looks_like: solid sheets of very atypical cells with many mitoses
    in_tumor: true
    excludes: [low_grade, intermediate_grade]
    look_in: [tumor]
  mitotic_figures:
    label: Mitotic figures
    terms: [mitosis, mitotic activity, dividing cells]
    looks_like: dark condensed chromosomes with no nuclear membrane
    look_in: [tumor]
  high_mitotic_activity:
    label: High mitotic activity
    terms: ["(high|brisk|increased|elevated) mitotic (activity|rate|count|index)",
      "mitotic (activity|rate|count|index) (high|brisk|increased|score 3)",
      "(frequent|numerous|many|abundant|brisk) (mitoses|mitotic figures)",
      "(mitoses|mitotic figures) (frequent|numerous|abundant)", mitotically active]
    opposites: ["low mitotic (activity|rate|count|index)", "mitotic (activity|rate|count|index) (low|score 1)",
      "(rare|few|infrequent) (mitoses|mitotic figures)", "(mitoses|mitotic figures) (rare|few|infrequent)"]
    looks_like: several mitotic figures in one field
    kind_of: mitotic_figures
    in_tumor: true
    look_in: [tumor]
  low_tubule_formation:
    label: Low tubule formation
    terms: ["(low|poor|little|minimal|no|absent) (tubule|tubular|gland) formation",
      "(tubule|tubular|gland) formation (low|poor|minimal|absent|score 3)"]
    opposites: ["(high|prominent|extensive) (tubule|tubular|gland) formation",
      "(tubule|tubular|gland) formation (high|prominent|score 1)", well formed tubules]
    looks_like: solid sheets of tumor with hardly any lumens
    in_tumor: true
    look_in: [tumor]
  nuclear_atypia:
    label: Nuclear atypia
    terms: ["[cytologic|cytological|cellular] atypia", "atypical (cells|nuclei)", hyperchromasia,
      "hyperchromatic [nuclei]"]
    looks_like: dark irregular nuclei
    look_in: [tumor]
  prominent_nucleoli:
    label: Prominent nucleoli
    terms: ["(conspicuous|large) nucleoli", nucleoli prominent, macronucleoli]
    opposites: [inconspicuous nucleoli]
    looks_like: large distinct nucleoli in open nuclei
    look_in: [tumor]

  # Spread. A site is where tumor must be for the signal to hold.
  lymphovascular_invasion:
    label: Lymphovascular invasion
    terms: [lvi, lvsi, lymphovascular, angioinvasion,
      "(lymphovascular|lympho vascular|lymph vascular|angiolymphatic|vascular|lymphatic|venous|vessel|blood vessel|lymph vessel|lymphatic vessel|capillary) [space|channel] (invasion|involvement|permeation|emboli)",
      "lymphatic [and|or|and or] (vascular|blood vessel|venous) invasion", "tumor (emboli|thrombi)",
      "intravascular (tumor|carcinoma)"]
    sites: ["[blood|lymph|lymphatic] vessel", lymphatics, vein,
      "(vascular|lymphovascular|lymphatic) (space|channel|lumen)"]
    looks_like: a cluster of tumor cells inside a thin-walled vessel
    in_tumor: true
    look_in: [tumor, stroma]
  perineural_invasion:
    label: Perineural invasion
    terms: [pni, perineural,
      "(perineural|peri neural|neural|nerve|intraneural) (invasion|involvement|infiltration|spread|growth)"]
    sites: ["nerve [bundle|fiber|sheath]", perineural space]
    looks_like: tumor cells wrapped around a nerve
    in_tumor: true
    look_in: [tumor, stroma]
  margin_involvement:
    label: Margin involvement
    terms: ["r 1 [resection]", "incompletely (excised|resected)", "incomplete (excision|resection)",
      "(excision|resection) incomplete"]
    opposites: ["r 0 [resection]", "completely (excised|resected)", "complete (excision|resection)",
      "(excision|resection) complete"]
    sites: ["[inked] [surgical] [resection|excision] margin [of resection|of excision]", ink, "inked (edge|surface)",
      "(resection|cut) (edge|line)"]
    looks_like: tumor cells touching the inked edge of the tissue
    in_tumor: true
    look_in: [tumor]
  nodal_metastasis:
    label: Nodal metastasis
    terms: ["(nodal|node|lymph node) (metastasis|involvement|micrometastasis|macrometastasis|disease)"]
    sites: ["[sentinel|axillary|regional] [lymph] node", nodal]
    looks_like: nests of epithelial cells within lymphoid tissue
    kind_of: metastatic_tumor
    in_tumor: true
    look_in: [tumor, lymphocytes]
  extranodal_extension:
    label: Extranodal extension
    terms: ["(extranodal|extracapsular|extra capsular|extra nodal) (extension|invasion|spread)"]
    looks_like: tumor growing through a capsule into fat
    in_tumor: true
    look_in: [tumor, adipose]
  muscle_invasion:
    label: Muscle invasion
    terms: ["(muscular|muscularis|muscularis propria|myometrial|detrusor) invasion", muscle invasive, myoinvasion,
      "(invasion of|invasion into|invade|invade into|invading|invading into) [the] (muscle|muscularis|muscularis propria|myometrium)"]
    looks_like: tumor between bundles of muscle
    in_tumor: true
    look_in: [tumor, muscle]
  fat_invasion:
    label: Fat invasion
    terms: ["(invasion of|invasion into|invade|invade into|invading|invading into) [the] (fat|adipose tissue)"]
    looks_like: tumor between fat cells
    in_tumor: true
    look_in: [tumor, adipose]
  tumor_budding:
    label: Tumor budding
    terms: [tumor buds, budding]
    looks_like: single tumor cells and tiny clusters at the invasive front
    in_tumor: true
    look_in: [tumor, stroma]

  # Other findings
  fat_necrosis:
    label: Fat necrosis
    terms: [necrotic fat]
    looks_like: dead fat cells with foamy macrophages and giant cells
    look_in: [adipose]
  tumor_infiltrating_lymphocytes:
    label: Tumor-infiltrating lymphocytes
    terms: [tils, intratumoral lymphocytes, stromal tils, "lymphocytes (in|within) [the] tumor"]
    looks_like: small dark lymphocytes among tumor cells
    kind_of: lymphocytes
    in_tumor: true
    look_in: [tumor, lymphocytes]
  desmoplasia:
    label: Desmoplasia
    terms: ["desmoplastic [stroma|reaction|response|stromal reaction|stromal response]", stroma desmoplastic]
    looks_like: pale cellular fibrous tissue around tumor nests
    kind_of: stroma
    look_in: [stroma, tumor]
  fibrosis:
    label: Fibrosis
    terms: ["fibrotic [stroma]", scar, scarring]
    looks_like: dense pink collagen with few cells
    kind_of: stroma
    look_in: [stroma]
  inflammatory_cells:
    label: Inflammatory cells
    terms: ["(inflammatory|immune) [cell] (infiltrate|infiltration)", immune cells, leukocytes]
    looks_like: small round cells among the tissue's own
    look_in: [lymphocytes, stroma]
  inflammation:
    label: Inflammation
    terms: [inflammatory, inflamed]
    kind_of: inflammatory_cells
    looks_like: inflammatory cells scattered through the tissue
    look_in: [lymphocytes, stroma]
  acute_inflammation:
    label: Acute inflammation
    terms: [neutrophils, "neutrophilic (infiltrate|inflammation)", abscess, pus, polymorphs, "(active|suppurative) inflammation"]
    looks_like: cells with lobed nuclei in clusters
    kind_of: inflammation
    look_in: [necrosis, lymphocytes]
  granuloma:
    label: Granuloma
    terms: ["granulomatous [inflammation]"]
    looks_like: a round cluster of pale histiocytes and giant cells
    kind_of: inflammation
    look_in: [lymphocytes, stroma]
  calcification:
    label: Calcification
    terms: [microcalcification, micro calcification, calcified, "calcium [deposits]", psammoma bodies]
    looks_like: dark purple brittle deposits
    look_in: [tumor, necrosis, stroma]
  mucin:
    label: Mucin
    terms: [mucus, "mucin (pools|lakes)", extracellular mucin]
    looks_like: pools of pale blue-gray material
    look_in: [mucin, tumor]
  blood:
    label: Blood
    terms: ["red [blood] cells", erythrocytes]
    looks_like: packed red blood cells
    look_in: [blood]
  hemorrhage:
    label: Hemorrhage
    terms: [hemorrhagic, bleeding, "extravasated (blood|red cells|red blood cells|erythrocytes)"]
    looks_like: red blood cells outside vessels
    look_in: [blood, stroma, necrosis]
  ulceration:
    label: Ulceration
    terms: [ulcer, ulcerated]
    looks_like: lost surface epithelium covered by fibrin and debris
    look_in: [necrosis, debris, tumor]
  keratinization:
    label: Keratinization
    terms: ["keratin (pearls|formation|whorls)", squamous pearls, keratinizing, keratinized]
    looks_like: whorls of bright pink keratin
    look_in: [tumor]
  muscle:
    label: Muscle
    terms: ["(smooth|skeletal) muscle", "muscularis [propria]"]
    looks_like: bundles of long deep pink cells
    look_in: [muscle, stroma]
  comedo_necrosis:
    label: Comedo necrosis
    terms: [comedonecrosis]
    looks_like: a duct of tumor with a central plug of debris
    kind_of: necrosis
    in_tumor: true
    look_in: [necrosis, debris, tumor]

  # Mucosa and infection
  erosion:
    label: Erosion
    terms: [eroded, erosive, "(surface|mucosal|superficial) erosion", denuded]
    looks_like: lost surface epithelium under fibrin and neutrophils
    look_in: [necrosis, stroma]
  metaplasia:
    label: Metaplasia
    terms: [metaplastic epithelium]
    looks_like: one mature kind of epithelium in the place of another
    look_in: [normal_epithelium]
  intestinal_metaplasia:
    label: Intestinal metaplasia
    terms: [goblet cell metaplasia]
    looks_like: goblet cells in gastric or esophageal glands
    kind_of: metaplasia
    look_in: [normal_epithelium]
  atrophy:
    label: Atrophy
    terms: [atrophic, "(glandular|gland|mucosal) (atrophy|loss)", loss of glands]
    looks_like: few glands, far apart in the lamina propria
    look_in: [normal_epithelium]
  villous_atrophy:
    label: Villous atrophy
    terms: ["(villous|villus) (blunting|flattening|shortening)", "(blunted|blunt|flattened|atrophic) villi", "villi (blunted|blunt|flattened|atrophic)"]
    looks_like: short broad villi or a flat surface
    kind_of: atrophy
    look_in: [normal_epithelium]
  crypt_distortion:
    label: Crypt distortion
    terms: ["[crypt] architectural distortion", "(distorted|branching|branched) crypts", "crypts (distorted|branched)", "crypt (branching|dropout)", "[crypt] architecture distorted"]
    looks_like: branched, shortened or unevenly spaced crypts
    look_in: [normal_epithelium]
  crypt_abscess:
    label: Cryptitis or crypt abscess
    terms: [cryptitis, pit abscess]
    looks_like: neutrophils in the wall or the lumen of a gland
    kind_of: acute_inflammation
    look_in: [normal_epithelium]
  intraepithelial_lymphocytes:
    label: Increased intraepithelial lymphocytes
    terms: ["[increased] (iel|iels)", intraepithelial lymphocytosis, "(intraepithelial lymphocytes|iel|iels) increased"]
    looks_like: many small dark lymphocytes between the cells of the surface epithelium
    look_in: [normal_epithelium]
  plasma_cells:
    label: Plasma cells
    terms: ["[basal] plasmacytosis"]
    looks_like: oval cells with an eccentric clock-face nucleus and a pale spot beside it
    kind_of: inflammatory_cells
    look_in: [lymphocytes]
  eosinophils:
    label: Eosinophils
    terms: [eos, eosinophilic infiltrate]
    looks_like: cells with bright red granules and a bilobed nucleus
    kind_of: inflammatory_cells
    look_in: [lymphocytes, stroma]
  histiocytes:
    label: Histiocytes
    terms: [macrophages]
    looks_like: large pale cells with ample cytoplasm and a small bland nucleus
    look_in: [other_benign, lymphocytes]
  giant_cells:
    label: Giant cells
    terms: ["multinucleated [giant] cells"]
    looks_like: very large cells with many nuclei
    look_in: [other_benign, lymphocytes]
  steatosis:
    label: Steatosis
    terms: ["fatty (change|liver)", steatotic]
    looks_like: clear round vacuoles in hepatocytes
    look_in: [normal_epithelium, adipose]
  organisms:
    label: Organisms
    terms: [microorganisms, micro organisms, pathogens, "infectious (agents|organisms)", bugs]
    looks_like: bacteria, fungi or parasites on the surface or in dead tissue
    look_in: [normal_epithelium, necrosis]
  helicobacter:
    label: Helicobacter
    terms: ["[h|h .|helicobacter] pylori [organisms|infection]", helicobacter organisms, hp, hpylori]
    looks_like: small curved rods in the mucus on the surface and in the pits
    kind_of: organisms
    look_in: [normal_epithelium]
  fungi:
    label: Fungi
    terms: [fungus, "fungal [organisms|elements|infection|forms]", "[fungal] hyphae"]
    looks_like: branching threads or budding yeasts
    kind_of: organisms
    look_in: [necrosis, normal_epithelium]
  parasites:
    label: Parasites
    terms: [parasitic organisms]
    looks_like: worms, eggs or protozoa
    kind_of: organisms
    look_in: [other_benign, normal_epithelium]
  viral_inclusions:
    label: Viral inclusions
    terms: ["[viral] cytopathic (effect|change)", "viral (change|effect|inclusion bodies)"]
    looks_like: enlarged cells with glassy or owl's-eye nuclei
    look_in: [normal_epithelium, stroma]
