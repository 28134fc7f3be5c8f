# The patterns and classes that a description may name. `says` is the wording, which never names a disease.
# A `caveat` is shown with the pattern's finding. A pattern that is `left_out` is not counted where it is certain.
features:
  glands: {kind: architecture, says: glands}
  papillae: {kind: architecture, says: papillae or villi}
  solid_sheets: {kind: architecture, says: solid sheets or nests}
  squamous_epithelium: {kind: architecture, says: squamous epithelium}
  keratinization: {kind: architecture, says: keratin, caveat: Only layers and pearls of keratin are mapped.}
  spindle_cells: {kind: architecture, says: spindle cells, caveat: Muscle and collagen can be taken for them.}
  single_cells: {kind: architecture, says: single cells}
  desmoplasia: {kind: stroma, says: desmoplastic stroma}
  fibrosis: {kind: stroma, says: dense fibrous stroma, caveat: Only dense collagen over a quarter of a field is mapped.}
  lymphocytes: {kind: infiltrate, says: a dense lymphocytic infiltrate}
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

terms: {}
