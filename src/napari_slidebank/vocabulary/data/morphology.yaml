# The patterns and classes that a description may name. `says` is the wording, which never names a disease.
# A `caveat` is shown with the pattern's finding. A pattern that is `left_out` is not counted where it is certain.
# Its area is that of the fields that show it, less the classes that it is `not_in`.
features:
  glands: {kind: architecture, says: glands, not_in: [stroma, muscle, adipose]}
  papillae: {kind: architecture, says: papillae or villi, not_in: [stroma, muscle, adipose]}
  solid_sheets: {kind: architecture, says: solid sheets or nests, not_in: [stroma, muscle, adipose]}
  squamous_epithelium: {kind: architecture, says: squamous epithelium, not_in: [stroma, muscle, adipose]}
  keratinization: {kind: architecture, says: keratin, not_in: [stroma, muscle, adipose], caveat: Only layers and pearls of keratin are mapped.}
  spindle_cells: {kind: architecture, says: spindle cells, caveat: Muscle and collagen can be taken for them.}
  single_cells: {kind: architecture, says: single cells}
  desmoplasia: {kind: stroma, says: desmoplastic stroma, not_in: [tumor, normal_epithelium, adipose]}
  fibrosis: {kind: stroma, says: dense fibrous stroma, not_in: [tumor, normal_epithelium, adipose], caveat: Only dense collagen over a quarter of a field is mapped.}
  lymphocytes: {kind: infiltrate, says: lymphocytic infiltrates}
  acute_inflammation: {kind: infiltrate, says: neutrophils, caveat: "Only clusters of many neutrophils are mapped, not single ones."}
  granuloma: {kind: infiltrate, says: epithelioid histiocytes}
  pigment: {kind: infiltrate, says: pigment}
  calcification: {kind: infiltrate, says: calcium deposits}
  blood_vessel: {kind: structure, says: blood vessels, caveat: Only vessels about 30 µm across or more are mapped.}
  nerve: {kind: structure, says: nerves, caveat: Only nerve bundles and ganglia are mapped.}
  crush: {kind: artifact, says: crush, left_out: true}
  fold: {kind: artifact, says: folds, left_out: true}
  ink: {kind: artifact, says: ink}
  stroma: {kind: tissue, says: stroma}
  normal_epithelium: {kind: tissue, says: epithelium}
  muscle: {kind: tissue, says: muscle}
  adipose: {kind: tissue, says: fat}
  necrosis: {kind: tissue, says: necrosis}
  blood: {kind: tissue, says: blood}
  mucin: {kind: tissue, says: mucin}
  other_benign: {kind: tissue, says: tissue of another kind}

# A question is about morphology if these terms make up all of it. In a term, (a|b) is a choice and [a|b] an optional one.
terms:
  describe: [describe, description, summarize, summary, overview, characterize, "(comment|report) on", tell me about, walk me through,
    morphology, morphologic, morphological, histomorphology, histology, "(microscopy|micro)", appearance, "look like", "look", looking at,
    "what (do|can) you see", "what [do|can] (i|we) see", "what is (seen|shown|visible|there|present|this|that|going on|happening)",
    "(what|how) (do|is) (it|this|that) (show|appear)", "what do [this|the] (slide|image|section|biopsy|tissue) show", "what (on|in) [this]",
    "(microscopic|histologic|histological|main|key|salient|notable) (findings|features)", "what are [the] (findings|features)",
    "(kind|type|sort|nature|character) of (stroma|stromal reaction|infiltrate|inflammation|inflammatory cells|inflammatory infiltrate)",
    "what is [the] (stroma|infiltrate|inflammation|tumor|tissue) like", "(acute or chronic|chronic or acute)",
    "(stromal|host) (reaction|response)", "(artifact|artefact)", "(section|slide|technical|tissue) quality", "quality of"]
  growth: ["(growth|architectural|histologic|histological|morphologic) pattern", pattern, "pattern of growth", architecture, architectural,
    architecturally, growth, grow, growing, arranged, arrangement, configuration, organized,
    "(how much|what share|what percentage|what percent|what %|what fraction|what proportion) of (tumor|it|carcinoma) [shows|has] (solid|papillary|spindled|spindle cells|single cells|squamous|keratinizing)",
    "(solid|nested|glandular|papillary|acinar|diffuse) (or|vs|versus) (solid|nested|glandular|papillary|acinar|diffuse)"]
  # A question with both of these is about the tumor's type, unless it asks whether something else is there.
  squamous: [squamous, squamoid, squam, squame, epidermoid, scc, sqcc, sqc, lusc, "squamous [cell] (carcinoma|cancer|ca)"]
  adeno: [adeno, adenoca, adenocarcinoma, adeno carcinoma, adc, luad, "(glandular|gland forming) (or|vs|versus)", "(or|vs|versus) (glandular|gland forming)"]
  lineage: ["(line|lines|direction) of differentiation", lineage, adenosquamous, "what is this (tumor|lesion|carcinoma|cancer)"]
  focus: ["(in|out of) focus", focused, unfocused, blur, blurry, blurred, sharp, sharpness, "focus (quality|problems|issues|good|ok)", "(scan|scanning|image) quality", "quality of [this] (scan|image)",
    "how (much|many) [of] [this] [scan|slide|tissue|image] (blurred|blurry|out of focus)", "(what percentage|what %|what fraction|where) [of] [scan|slide|tissue|it] (blurred|blurry|out of focus)",
    "(blurred|blurry|out of focus) (areas|regions|parts)"]
  why: [why, how come, explain, explanation, justify, elaborate, "how (do|did|can) you (know|tell|decide|conclude|get|reach|arrive at)",
    "how did you come to", "what (makes|made) (you|it|this|that)", "(based|basing) on what", "on what (basis|grounds)", "what is (it|that|this) based on",
    "what (is|are) [the|your] (evidence|reasoning|reason|basis|rationale|grounds)", "(show|give) [me] [the|your] (evidence|reasoning|reasons)",
    "(what|which) [morphologic|morphological|histologic] (features|findings|evidence|criteria) (support|supports|suggest|suggests|favor|indicate|point to|make|made|led|lead|are behind|drove)",
    "what (supports|led you to)", how so, "are you sure"]
  # What is to be described.
  tumor: ["[suspected|suspicious] (tumor|lesion|neoplasm|carcinoma|cancer|mass|malignancy) [cells|tissue]", "(suspected|suspicious) (tissue|area|region|focus)"]
  stroma: [stroma, stromal, connective tissue]
  infiltrate: [infiltrate, inflammation, inflammatory, inflamed]
  artifact: [artifact, artefact, quality]
  plain: [the, a, an, this, that, these, it, its, they, there, here, is, are, am, do, did, has, have, can, could, would, will, you, i, we, of, in,
    "on", at, to, for, with, from, and, or, vs, versus, so, but, what, which, how, any, anything, more, rather, than, please, just, about, like, as, be, see, seen,
    show, shown, present, short, shortly, brief, briefly, quick, quickly, detailed, detail, few, words, sentence, two, overall, general, generally,
    main, mainly, mostly, dominant, predominant, predominantly, microscopic, microscopically, histologic, histological, histologically,
    morphologically, pathologic, under, microscope, low, power, slide, section, image, picture, scan, biopsy, specimen, sample, case, tissue,
    whole, entire, h and e, he, cells, features, findings, differentiation, differentiated, kind, type, sort, favor, likely, appear, seem,
    evidence, sign, form, surrounding, around, background, associated, not, ok, okay, exactly, "no", "yes", call, called, said, say, think, answer, conclusion]
