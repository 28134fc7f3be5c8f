# Guided looks: where a pathologist would look for what no model here can judge. docs/ontology.md explains each key.
# Under `at`, each kind of place has its cues, all of which must hold there. The first kind counts most.
# `signals` take their kinds with them. `words` and `endings` name findings that have no signal until the user calls one.
# `topics` lead any other question here.
looks:
  tumor:
    varied: true
    power: 10
    signals: [tumor, benign_neoplasm]
    words: ["(cribriform|trabecular|lepidic|acinar|tubular|micropapillary|basaloid|sarcomatoid|rhabdoid|neuroendocrine|storiform|organoid) [growth|pattern|architecture|features|differentiation|morphology]",
      rosettes, "[peripheral] palisading", whorls, gist, spn, ipmn, pdac, hcc, rcc, dlbcl]
    endings: [oma]
    at:
      the most tumor-like tissue: [tumor]
      the tumor's border: [tumor, near stroma]
  tumor_cells:
    topics: [cytoplasm, chromatin, nuclei, cytology]
    power: 40
    signals: [nuclear_atypia, prominent_nucleoli, marked_pleomorphism, nuclear_enlargement, mitotic_figures, small_cell_carcinoma]
    words: [intercellular bridges, "[nuclear] (molding|moulding|grooves|pseudoinclusions)", "salt and pepper [chromatin]", "apoptotic (bodies|cells)", apoptosis,
      "(clear|oncocytic|rhabdoid|hobnail|bizarre|blast) cells", clear cell change, "(intracytoplasmic|intracellular) mucin", atypical mitoses, tumor giant cells]
    at:
      the most tumor-like cells: [tumor]
      the largest nuclei: [large_nuclei, tumor]
      the darkest tumor: [tumor, dark]
  least_differentiated:
    signals: [low_grade, intermediate_grade, high_grade, low_tubule_formation]
    at:
      tumor with the fewest glands: [tumor, amid tumor, no glands]
      tumor with glands: [tumor, glands]
  invasive_front:
    topics: [invade, invading, invaded, infiltrating, infiltrative, "(tumor|it|cancer|carcinoma) infiltrate", pushing, border, front, circumscribed, encapsulated]
    signals: [invasive_carcinoma, tumor_budding]
    words: ["(pushing|infiltrative) (border|margin|growth|edge)", invasion, microinvasion, "(capsular|capsule) invasion",
      "(pleural|serosal|submucosal|lamina propria) invasion", "invasion (of|into) [the] (pleura|serosa|submucosa|capsule|lamina propria)", "retraction [artifact|clefts]"]
    at:
      small nests and single cells in stroma: [tumor, near stroma, single_cells or desmoplasia]
      the tumor's border with stroma: [tumor, near stroma or muscle or adipose]
  discohesive_cells:
    power: 40
    signals: [invasive_lobular_carcinoma, signet_ring_carcinoma]
    at:
      the most atypical single cells: [atypia, most single_cells]
      atypical cells outside glands: [atypia, no glands]
  in_muscle:
    power: 10
    signals: [muscle_invasion]
    at:
      tumor that touches muscle: [tumor, near muscle]
      the tumor's border with stroma: [tumor, near stroma]
  in_fat:
    power: 10
    signals: [extranodal_extension, fat_invasion]
    words: [extraprostatic extension]
    at:
      tumor that touches fat: [tumor, near adipose]
      the tumor's border with stroma: [tumor, near stroma]
  vessels:
    signals: [lymphovascular_invasion]
    at:
      vessels that touch tumor: [blood_vessel, near tumor]
      tumor beside clefts: [tumor, near cleft, near stroma, no glands]
      blood beside tumor: [blood, near tumor]
  nerves:
    signals: [perineural_invasion]
    at:
      the most nerve-like tissue that touches tumor: [nerve, near tumor]
      fibrous tissue that tumor surrounds: [stroma or muscle, amid tumor]
  margin:
    topics: [edge]
    power: 10
    signals: [margin_involvement]
    at:
      tumor nearest ink: [tumor, ink]
      tumor nearest the tissue's edge: [tumor, edge]
  in_node:
    signals: [nodal_metastasis]
    words: [isolated tumor cells]
    at:
      the most tumor-like cells in lymphoid tissue: [tumor, around lymphocytes]
      pale cells under the capsule: [pale, around edge, amid lymphocytes]
  in_situ:
    power: 10
    signals: [in_situ_carcinoma]
    words: [myoepithelial cells, basement membrane, "pagetoid [spread]"]
    at:
      rounded nests of tumor outside desmoplasia: [tumor, near stroma, no desmoplasia]
      tumor beside benign epithelium: [tumor, around normal_epithelium]
  necrosis_in_tumor:
    signals: [comedo_necrosis]
    words: ["(dirty|geographic) necrosis"]
    at:
      necrosis that tumor surrounds: [necrosis, amid tumor]
  mucin_in_tumor:
    power: 10
    signals: [mucinous_carcinoma]
    at:
      tumor beside mucin: [tumor, near mucin]
      the most tumor-like tissue: [tumor]
  glands_in_tumor:
    topics: ["glands (in|within|inside) [the|this] (tumor|carcinoma|cancer)"]
    signals: [adenocarcinoma, tubular_carcinoma]
    at:
      the tumor's most gland-like parts: [tumor, glands]
      the most tumor-like tissue: [tumor]
  papillae_in_tumor:
    signals: [papillary_carcinoma, micropapillary_carcinoma]
    at:
      the tumor's most papillary parts: [tumor, papillae]
      the most tumor-like tissue: [tumor]
  squamous_tumor:
    signals: [squamous_cell_carcinoma]
    at:
      the tumor's most squamous parts: [tumor, squamous_epithelium or keratinization]
      the pinkest tumor: [tumor, pink]
  spindled_tumor:
    signals: [sarcoma, metaplastic_carcinoma]
    at:
      the tumor's most spindled parts: [tumor, spindle_cells]
      the most tumor-like tissue: [tumor]
  lymphocytes_in_tumor:
    signals: [tumor_infiltrating_lymphocytes, medullary_carcinoma]
    at:
      lymphocytes that touch tumor: [lymphocytes, near tumor]
  lymphoid_tissue:
    topics: ["[lymph] node"]
    power: 10
    signals: [lymphoma]
    words: ["[lymphoid] follicles", germinal centers, "tertiary lymphoid structures", tls, malt]
    at:
      the densest lymphoid tissue: [lymphocytes]
      the most tumor-like tissue among lymphocytes: [tumor, amid lymphocytes]
  large_cells_in_infiltrate:
    power: 40
    words: ["reed sternberg [cells]", "(rs|hodgkin|lacunar|popcorn) cells"]
    at:
      the most tumor-like cells among lymphocytes: [atypia, around lymphocytes]
      the largest nuclei: [large_nuclei]
  atypical_epithelium:
    topics: [atypical]
    signals: [dysplasia, adenoma]
    words: ["(reactive|regenerative|epithelial) (atypia|changes)", "[nuclear] (stratification|pseudostratification)", loss of polarity, mucin depletion, cin, hsil, lsil, panin, pin]
    at:
      the most atypical epithelium: [epithelium, atypia]
      the darkest epithelium: [epithelium, dark]
      dark epithelium at the surface: [epithelium, dark, around surface]
  glands:
    varied: true
    signals: [metaplasia]
    words: ["(goblet|paneth|parietal|chief|oxyntic|endocrine) cells", "(brunner|oxyntic|pyloric|antral|fundic|endometrial) glands", "barrett [esophagus|mucosa]",
      "(squamous|gastric|foveolar|pyloric|apocrine|paneth cell) metaplasia", endometriosis, adenomyosis]
    at:
      glands of each kind: [epithelium, glands]
      glands with pale cells: [epithelium, glands, pale]
      the epithelium: [epithelium]
  architecture:
    topics: [architecture, glands, crypts, pits, ducts, antrum, "(body|fundus) mucosa"]
    varied: true
    power: 10
    signals: [hyperplasia, crypt_distortion, normal_tissue, fibroadenoma]
    words: [serration, "serrated [crypts|glands|architecture|lesion|polyp]", "[hyperplastic] polyp", "(dilated|cystic) glands", cysts, sinuses, "bile ducts", "(ductular|bile duct) (reaction|proliferation|damage|injury|loss)",
      islets, alveoli, glomeruli, hair follicles, adnexa]
    at:
      glands of each kind: [epithelium, glands]
      benign epithelium: [normal_epithelium]
  sparse_glands:
    power: 10
    signals: [atrophy]
    at:
      mucosa with few glands: [stroma or lymphocytes, amid epithelium]
      the surface: [epithelium, around surface]
  villi:
    topics: [villi, villous]
    varied: true
    power: 10
    signals: [villous_atrophy]
    words: ["(celiac|coeliac) [disease]", sprue]
    at:
      the surface: [epithelium, surface]
      villi: [epithelium, papillae]
  surface_cells:
    varied: true
    power: 40
    signals: [helicobacter, intraepithelial_lymphocytes]
    words: [giardia, giardiasis, cryptosporidium, cryptosporidia, cryptosporidiosis, protozoa, trophozoites, spirochetosis, spirochetes, sarcina, brush border]
    at:
      the mucosa's surface: [epithelium, edge, most papillae]
      pits: [epithelium, near cleft or surface, most papillae]
      other epithelium that faces a space: [epithelium, surface, no pale]
  surface:
    power: 10
    varied: true
    topics: [surface, intact, foveolar, lining]
    at:
      the mucosa's surface: [epithelium, edge, most papillae]
      exudate at the surface: [most necrosis or acute_inflammation, around edge, around epithelium, no lymphocytes]
      other epithelium that faces a space: [epithelium, surface]
  under_surface:
    words: ["(subepithelial|thickened) collagen [band|table|layer]", collagen band, collagenous colitis, "interface (change|dermatitis)", solar elastosis]
    at:
      stroma under the surface epithelium: [stroma or lymphocytes, near epithelium, around surface]
  squamous_surface:
    topics: [epidermis, epidermal, keratinocytes]
    words: [hyperkeratosis, parakeratosis, acanthosis, spongiosis, acantholysis, dyskeratosis, dyskeratotic, "basal [cell] hyperplasia"]
    at:
      squamous epithelium: [epithelium, squamous_epithelium]
      the surface epithelium: [epithelium, around surface]
  exudate:
    signals: [erosion, ulceration]
    words: [exudate, "fibrin [exudate]", "(fibrinopurulent|fibrinous|surface|inflammatory) exudate", slough, pseudomembranes, serositis]
    at:
      exudate at the surface: [most necrosis or acute_inflammation, around edge, around epithelium, no lymphocytes]
      surface without epithelium: [surface, no epithelium, no muscle or adipose or mucin, around epithelium, around necrosis or acute_inflammation or blood]
      dead or purulent tissue: [necrosis or acute_inflammation, no lymphocytes]
  organisms:
    varied: true
    power: 40
    signals: [organisms]
    words: [bacteria, bacterial colonies, bacilli, cocci, infection]
    at:
      the surface epithelium: [epithelium, surface]
      dead or purulent tissue: [necrosis or acute_inflammation]
      granulomas: [granuloma]
  in_necrosis:
    power: 40
    signals: [fungi]
    words: [candida, yeasts, pseudohyphae, aspergillus, mucor, mucormycosis, mycobacteria, "acid fast (bacilli|organisms)", afb, tb, tuberculosis, actinomyces, amebae, ameba, amoeba, amoebae]
    at:
      dead or purulent tissue: [necrosis or acute_inflammation]
      granulomas: [granuloma]
      vessels near necrosis: [blood_vessel, around necrosis]
      the surface epithelium: [epithelium, surface]
  inclusions:
    varied: true
    power: 40
    signals: [viral_inclusions]
    words: ["(cmv|cytomegalovirus|herpes|hsv) [inclusions]", "molluscum [bodies|contagiosum]", inclusion bodies, inclusions, koilocytes, koilocytosis]
    at:
      epithelium at an ulcer's edge: [epithelium, around necrosis or acute_inflammation]
      the most atypical cells: [atypia]
      squamous epithelium: [squamous_epithelium]
      the largest nuclei: [large_nuclei]
      the bed of any ulcer: [stroma, near necrosis or acute_inflammation]
  foreign:
    varied: true
    signals: [parasites]
    words: [worms, ova, eggs, pinworm, enterobius, schistosoma, "foreign (body|bodies|material)", suture, crystals, resin, kayexalate, sevelamer, "(vegetable|food) (matter|material)", "cholesterol (clefts|crystals)"]
    at:
      tissue unlike any that the model knows: [unfamiliar]
      loose or dead material: [necrosis or mucin or other_benign]
      granulomas: [granuloma]
  infiltrate:
    topics: [infiltrate, lamina propria, portal]
    signals: [inflammation, inflammatory_cells]
    words: [rejection, "(portal|lobular|interface) (inflammation|activity|hepatitis)", ibd, inflammatory bowel disease, "crohn [disease]"]
    endings: [itis]
    at:
      the densest infiltrate: [lymphocytes]
      the most purulent tissue: [acute_inflammation]
  infiltrate_cells:
    power: 40
    signals: [plasma_cells, eosinophils]
    words: [mast cells, russell bodies]
    at:
      loose infiltrate in stroma: [lymphocytes, near stroma]
      the densest infiltrate: [lymphocytes]
      the most purulent tissue: [acute_inflammation]
  neutrophils_in_glands:
    power: 40
    signals: [crypt_abscess]
    words: ["active (inflammation|colitis|gastritis|ileitis|duodenitis)", activity]
    at:
      the most purulent epithelium: [acute_inflammation, near epithelium]
      glands in an infiltrate: [epithelium, near lymphocytes]
  histiocytes:
    signals: [giant_cells, histiocytes]
    words: ["(foamy|foam) (macrophages|histiocytes|cells)", xanthoma, cholesterolosis, "(caseation|caseating|caseous) [necrosis|granulomas]", "necrotizing granulomas"]
    at:
      the most granuloma-like tissue: [most granuloma]
      sheets of other benign cells: [other_benign]
      pale cells in an infiltrate: [no lymphocytes, amid lymphocytes]
  damaged_fat:
    signals: [fat_necrosis]
    words: [panniculitis, lipoblasts, lipoma]
    at:
      fat beside histiocytes, necrosis or inflammation: [adipose, near other_benign or necrosis or lymphocytes or granuloma]
      fat: [adipose]
  vacuoles:
    topics: [hepatocytes]
    signals: [steatosis]
    words: ["[hepatocyte] ballooning", "(mallory|mallory denk) (bodies|hyaline)", "glycogen [storage]", ground glass]
    at:
      the palest epithelium: [epithelium, pale]
      fat among epithelium: [adipose or cleft, amid epithelium]
  blood_in_tissue:
    signals: [hemorrhage]
    at:
      blood outside vessels: [blood, no blood_vessel]
      any blood: [blood]
  vessel_walls:
    topics: [vessels, arteries, veins, capillaries]
    words: [vasculitis, endothelialitis, endotheliitis, thrombus, thrombosis, "fibrin thrombi", congestion, congested, "(dilated|ectatic) (vessels|capillaries)", ectasia, atherosclerosis, granulation tissue,
      "(microvascular|vascular) proliferation", fibrinoid necrosis]
    at:
      vessels: [blood_vessel]
      blood: [blood]
  pink_stroma:
    words: ["amyloid [deposits]", amyloidosis, "hyalinization", "hyaline [material|change]", sclerosis, elastosis, osteoid, cirrhosis, bridging fibrosis, capsule]
    at:
      the pinkest stroma: [stroma or muscle, pink]
      the most fibrous tissue: [fibrosis]
      vessels: [blood_vessel]
  pale_stroma:
    words: [edema, edematous, "myxoid [stroma|change|matrix]"]
    at:
      the palest stroma: [stroma or mucin, pale]
  pigmented:
    words: [melanin, hemosiderin, anthracosis, "(anthracotic|carbon|bile) pigment", cholestasis, iron, lipofuscin, melanosis]
    at:
      their likeness to pigment: [pigment]
  squamous:
    signals: [squamous_epithelium]
    at:
      the most squamous epithelium: [most squamous_epithelium, epithelium]
  keratin:
    signals: [keratinization]
    words: ["[laminated] keratin [flakes|debris]", squames]
    at:
      their likeness to keratin: [most keratinization, around epithelium]
      the pinkest epithelium: [epithelium, pink]
  neutrophils:
    signals: [acute_inflammation]
    at:
      the most purulent tissue: [most acute_inflammation, no lymphocytes, no epithelium]
      the rim of dead tissue: [necrosis, near stroma or epithelium]
      glands in an infiltrate: [epithelium, near lymphocytes]
  other_tissue:
    varied: true
    power: 10
    words: [cartilage, bone, "[bone] marrow", "brain [tissue]", decidua, "(splenic|adrenal|ectopic) tissue", ossification]
    at:
      tissue of no common kind: [other_benign or unfamiliar]
  dead_tissue:
    signals: [debris]
    words: [infarct, infarction, ischemia, "ischemic [change|injury]", gangrene, "(treatment|therapy) (effect|response)", regression]
    at:
      dead tissue: [necrosis]
      blood or mucus: [blood or mucin]
      scar: [fibrosis]
  crowded:
    signals: [high_cellularity]
    at:
      the darkest tissue: [dark, no blood]
  # For a finding that none of the above is for, and where this slide has none of a look's places.
  survey:
    topics: [organ, tissue of origin, "(which|what) site"]
    varied: true
    power: 10
    at:
      epithelium: [epithelium]
      the most atypical tissue: [atypia]
      infiltrate: [lymphocytes]
      stroma: [stroma or muscle or adipose]
      dead or unusual tissue: [necrosis or other_benign or unfamiliar or mucin or blood]
      any tissue: [tissue]
