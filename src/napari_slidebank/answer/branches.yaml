# What bears a signal out in the vote's two local branches. It can lower what the network says of a place, never raise it.
# nuclei: the type that most of them have where it lies, or `few`. The patch branch checks it.
# among: patterns and classes, of which one should be there too. The anchor branch checks it.
signals:
  tumor: {nuclei: epithelial, among: [glands, papillae, squamous_epithelium, solid_sheets, desmoplasia, single_cells, spindle_cells]}
  normal_epithelium: {nuclei: epithelial, among: [glands, papillae, squamous_epithelium]}
  lymphocytes: {nuclei: lymphocyte, among: [lymphocytes]}
  stroma: {nuclei: other}
  muscle: {nuclei: other}
  adipose: {nuclei: few}
  necrosis: {nuclei: few}
  mucin: {nuclei: few}
  blood: {nuclei: few}
  glands: {nuclei: epithelial, among: [normal_epithelium, tumor]}
  papillae: {nuclei: epithelial, among: [normal_epithelium, tumor]}
  solid_sheets: {nuclei: epithelial, among: [normal_epithelium, tumor]}
  squamous_epithelium: {nuclei: epithelial, among: [normal_epithelium, tumor]}
  keratinization: {among: [squamous_epithelium]}
  spindle_cells: {nuclei: other}
  single_cells: {among: [tumor]}
  fibrosis: {nuclei: few, among: [stroma]}
  desmoplasia: {nuclei: other, among: [stroma]}
  blood_vessel: {among: [stroma, muscle, blood]}
  nerve: {nuclei: other}
  granuloma: {nuclei: other}
