# What is measured, all of it on this section. docs/measurements.md explains each key.
measurements:
  tissue_area:
    label: Tissue area
    unit: mm²
    how: area
    of: tissue
    words: ["(area|much|size|area much|area size) tissue", "area"]
    example: How much tissue is there?
    says: There is {value} of tissue on this section.
    definition: All tissue that is not excluded.
  tissue_pieces:
    label: Pieces of tissue
    unit: ""
    how: pieces
    by_piece: false
    within: [tumor]
    words: ["count (piece|core|piece core) [tissue]", "piece [tissue]"]
    example: How many pieces of tissue are there?
    definition: Separate pieces of 0.05 mm² or more. Those within 50 µm of each other are one.
  piece_diameter:
    label: Greatest piece diameter
    unit: mm
    how: piece_diameter
    by_piece: false
    lists_parts: true
    part_label: Piece diameter
    gives_largest: true
    across_slides: max
    words: ["size piece [tissue] [largest]"]
    example: How large are the pieces of tissue?
    definition: The greatest maximum Feret diameter among the pieces of tissue. Those within 50 µm of each other are one.
  tumor_area:
    label: Tumor area
    unit: mm²
    how: area
    of: tumor
    words: ["area tumor [much|size] [tissue] [core]"]
    example: What is the tumor area?
    definition: The tumor itself, without its stroma. The interval is for a stricter and a looser reading of the map.
  tumor_share:
    label: Tumor share of the tissue
    unit: "%"
    how: area
    of: tumor
    over: tissue
    words: ["(share|ratio) tumor [area|much] [tissue|core|tissue core|piece]", "much tumor (tissue|core) [area]"]
    example: What percentage of the tissue is tumor?
    says: "Tumor: {value} of the tissue."
    definition: The tumor's area over the tissue's.
  tumor_bed_area:
    label: Tumor bed area
    unit: mm²
    how: area
    of: bed
    words: ["(area|size|area size|much|area much) bed [tumor]"]
    example: What is the area of the tumor bed?
    definition: The tumor with the tissue between its nests, by a closing of 0.5 mm inside each piece, and any necrosis that it encloses.
  stroma_share_of_bed:
    label: Stroma share of the tumor bed
    unit: "%"
    how: area
    of: bed_stroma
    over: living_bed
    words: ["tsr [ratio|share] [tumor] [bed]", "ratio stroma [tumor] [bed]", "(share|much|share much) stroma (tumor|bed|tumor bed) [area]"]
    example: What is the tumor-stroma ratio?
    definition: The bed's stroma over its stroma and tumor. Necrosis, mucin, fat and benign glands are left out.
    source: Approximates the tumor-stroma ratio of van Pelt et al., Virchows Arch 2018, which is read in the one field with most stroma. This is over the whole bed, so it runs lower.
  necrosis_share_of_bed:
    label: Necrosis share of the tumor
    unit: "%"
    how: necrosis
    of: bed_necrosis
    over: bed
    words: ["(share|much|share much|ratio) necrosis (tumor|bed|tumor bed) [area]"]
    example: What share of the tumor is necrotic?
    definition: Necrosis over the bed and the necrosis together. Necrosis outside the bed is taken for dead tumor; the interval runs down to the share without it.
  tumor_foci:
    label: Tumor foci
    unit: ""
    how: foci
    by_piece: false
    lists_parts: true
    of: bed
    words: ["count (focus|tumor|focus tumor|bed|bed tumor) [tissue]", "focality [tumor]"]
    example: How many tumor foci are there?
    definition: Separate beds, numbered by size.
  tumor_diameter:
    label: Largest tumor diameter
    unit: mm
    how: diameter
    by_piece: false
    part_label: Tumor diameter
    gives_largest: true
    across_slides: max
    of: bed
    words: ["(size|length|size length) (tumor|focus|tumor focus) [largest]", "size largest", "(where|which) largest focus [tumor]"]
    example: How large is the tumor?
    says: The largest tumor focus is {value} across on this section.
    definition: The largest bed's maximum Feret diameter.
  tumor_to_edge:
    label: Tumor to the tissue's edge
    unit: mm
    how: to_edge
    across_slides: min
    of: bed
    words: ["[distance|size|distance size] edge (tumor|tumor focus) [tissue|core]", "distance [size] edge [tissue]"]
    example: How far is the tumor from the tissue edge?
    says: The tumor comes within {value} of the tissue's outer edge, which is no surgical margin.
    definition: The shortest way from a focus of tumor to the tissue's outer edge, which is no surgical margin.
  core_length:
    label: Core length
    unit: mm
    how: along_cores
    lists_parts: true
    gives_largest: true
    of: tissue
    words: ["(length|size|size length) core [tissue] [largest]"]
    example: How long are the cores?
    definition: Along the center line of each piece that is at least three times as long as wide, and under 2.5 mm wide; summed. What is excluded is left out.
  tumor_length_in_core:
    label: Tumor length in the cores
    unit: mm
    how: along_cores
    lists_parts: true
    gives_largest: true
    of: bed
    words: ["(length|size|size length) tumor core [much] [largest] [tissue]", "linear tumor [core]"]
    example: How long is the tumor in each core?
    definition: The part of each core's center line beside which there is tumor bed; summed. Gaps of over 0.5 mm are left out.
  cell_density:
    label: Cell density
    unit: per mm²
    how: density
    table: cells
    over: tissue
    hot_spot: true
    words: ["(density|count|density count|density area|count area) cell [tissue] [area]", "cellularity [tissue]"]
    example: What is the cell density?
    definition: Nuclei over the tissue's area.
  lymphocyte_density:
    label: Lymphocyte density
    unit: per mm²
    how: density
    table: cells
    type: lymphocyte
    over: tissue
    within: [tumor, bed_stroma]
    hot_spot: true
    words: ["(density|count|density count) lymph [cell] [tissue] [area]", "(density|count|density count) til [cell] [area]"]
    example: What is the lymphocyte density?
    definition: Lymphocytes' nuclei over the tissue's area.
  tumor_cell_share:
    label: Tumor cell share
    unit: "%"
    how: share
    table: cells
    type: tumor
    over: tissue
    hot_spot: true
    words: ["(share|ratio|share much) tumor cell [tissue]", "purity [tumor] [cell] [share] [tissue] [ngs]", "cellularity tumor [share] [ngs]", "share [content] tumor cell [ngs]", "tcc"]
    example: What percentage of the cells are tumor cells?
    definition: Tumor nuclei over all nuclei.
  tumor_cell_count:
    label: Tumor cells
    unit: ""
    how: count
    across_slides: sum
    table: cells
    type: tumor
    over: tissue
    words: ["count tumor cell [tissue] [ngs]"]
    example: How many tumor cells are there?
    definition: The number of tumor nuclei.
  stromal_tils:
    label: Stromal TILs
    unit: "%"
    how: cover
    table: cells
    type: lymphocyte
    over: bed_stroma
    object_um2: 60  # a lymphocyte with its share of the gaps, in a dense infiltrate of 16,700 per mm²
    words: ["til [lymph] [stroma] [share|much] [tumor|bed|tumor bed] [area]", "(share|much) lymph stroma [tumor|bed|tumor bed] [area]"]
    example: What are the stromal TILs?
    definition: The share of the bed's stroma that its lymphocytes would fill as a dense infiltrate, which scores 100% despite the gaps between its cells.
    source: Approximates Salgado et al., Ann Oncol 2015, which is read by eye, counts plasma cells too, and leaves out the tissue around in-situ disease.
  gland_formation:
    label: Gland formation
    unit: "%"
    how: glands
    by_piece: false
    of: tumor
    words: ["glandular [share|much|share much] [tumor] [area]"]
    example: How much of the tumor forms glands?
    definition: The share of the tumor whose field looks more like glands or papillae than like solid, squamous, spindle or single-cell growth. The interval gives mixed and unclear fields to either side.
    source: Stands in for the share of tubules with clear lumina, which is read by eye. Benign glands next to the tumor can raise it.
  nuclear_size:
    label: Nuclear size
    unit: ×
    how: nuclear_size
    by_piece: false
    table: cells
    type: tumor
    words: ["nuclear [size] [tumor] [cell] [lymph] [ratio]"]
    example: How large are the tumor nuclei?
    says: Tumor nuclei have {value} the area of a lymphocyte's nucleus.
    definition: The mean area of the tumor's nuclei over that of this slide's lymphocytes. Benign epithelium measures 1.5 to 1.9×.
  nuclear_variation:
    label: Nuclear variation
    unit: "%"
    how: nuclear_variation
    by_piece: false
    table: cells
    type: tumor
    words: ["variation [nuclear] [cell] [size] [tumor] [share]"]
    example: How pleomorphic are the nuclei?
    says: Tumor nuclei vary in area by {value}.
    definition: The standard deviation of the tumor nuclei's areas over their mean. Benign epithelium measures about 30%, and more where it is reactive. Traced outlines would vary more.
  mitotic_count:
    label: Mitotic count
    unit: per mm²
    how: mitoses
    by_piece: false
    gives_largest: true
    across_slides: max
    table: mitoses
    words: ["mitosis (count|density|count density|rate|rate count|rate density) [area] [tumor] [cell] [hot|largest|hot where]", "mitosis (hot|hot where|largest where) [area] [tumor]"]
    example: What is the mitotic count?
    definition: Confirmed figures in the hot spot of 2 mm². Until its likely candidates are all reviewed, they are counted too and the count is provisional.
    source: After the WHO's count in a hot spot of 2 mm² (Cree et al., Mod Pathol 2021).
  ki67_index:
    label: Ki-67 index
    unit: "%"
    how: positive
    gives_largest: true
    table: cells
    stains: [ki67]
    words: ["ki [rate|share|count|rate share|much] [positive] [cell] [tumor] [hot|hot where|largest]"]
    example: What is the Ki-67 index?
    definition: Positive over counted nuclei, and the same in the circle of 500 with most positives. The 95% interval is for the number of nuclei alone.
    source: Approximates the global and hot-spot scores of Nielsen et al., JNCI 2021, which count invasive tumor cells only.
  positive_share:
    label: Marker-positive nuclei
    unit: "%"
    how: positive
    gives_largest: true
    table: cells
    stains: [nuclear, cytoplasmic, membrane]
    words: ["marker [rate|share|much|rate share] [positive] [cell] [hot|hot where|largest]"]
    example: What share of the cells is positive for the marker?
    definition: Positive over counted cells, and the same in the circle of 500 with most positives. The 95% interval is for the number of cells alone.
  tumor_positive_share:
    label: Marker-positive tumor cells
    unit: "%"
    how: tumor_positive
    gives_largest: true
    table: cells
    stains: [nuclear, cytoplasmic, membrane]
    words: ["marker tumor [rate|share|count|much|rate share] [positive] [cell] [hot|hot where|largest]"]
    example: What share of the tumor cells is positive for the marker?
    definition: Positive over counted cells in the tumor that you marked, taught or carried. Immune cells within its nests count too.
  positive_density:
    label: Marker-positive cell density
    unit: per mm²
    how: density
    table: cells
    stains: [ki67, nuclear, cytoplasmic, membrane]
    type: positive
    over: tissue
    within: [tumor, not_tumor]
    hot_spot: true
    words: ["(marker|ki) (density|density count|density area|count area) [positive] [cell|lymph|til|lymph cell] [tissue] [hot|hot where|largest|largest where]",
      "marker [positive] (lymph|til|lymph cell) [count] [hot|hot where|largest]"]
    example: What is the density of marker-positive cells?
    definition: Positive cells over the area of the tissue that they are counted in.
  positive_area:
    label: Marker-positive area
    unit: "%"
    how: positive_area
    table: stain
    stains: [cytoplasmic, membrane]
    over: tissue
    within: [tumor, not_tumor]
    words: ["marker (area|area tissue|tissue) [positive] [share|much|share much]"]
    example: What is the marker-positive area?
    definition: The share of the tissue whose stain reaches the cells' threshold, pixel by pixel, in cells or between them.
  membrane_intensity:
    label: Membrane intensity
    unit: OD
    how: membrane_intensity
    by_piece: false
    table: cells
    stains: [membrane]
    words: ["[marker] intensity membrane [positive] [mean|share] [tumor] [cell]"]
    example: What is the membrane intensity?
    definition: The mean optical density of the positive cells' membranes. Moderate is from 0.4, and strong from 0.6.
  membrane_completeness:
    label: Membrane completeness
    unit: "%"
    how: membrane_completeness
    by_piece: false
    table: cells
    stains: [membrane]
    words: ["(marker|membrane|marker membrane) completeness [intensity] [positive] [share|count|much] [tumor] [cell]"]
    example: How complete is the membrane staining?
    definition: How much of the way around a positive cell is stained, as a mean. A membrane is complete from 14 of 16 directions.
  h_score:
    label: H-score
    unit: ""
    how: h_score
    table: cells
    stains: [nuclear, cytoplasmic, membrane]
    words: ["hscore [marker] [membrane] [tumor] [cell]", "marker intensity [positive] [mean|share] [tumor] [cell]"]
    example: What is the H-score?
    definition: The percentages of weak, moderate and strong cells, times 1, 2 and 3. Moderate is from an optical density of 0.4, and strong from 0.6.
    source: McCarty et al., Arch Pathol Lab Med 1985, where the intensities are judged by eye.

# The columns of the table by region, with their headings. Each is a measurement, or else one of `only_by_region`.
by_region:
  he: {lymphocyte_count: Lymph., lymphocyte_density: "Lymph./mm²", tumor_cell_share: "Tumor cells, %", tumor_cell_count: Tumor cells,
    cell_count: Cells, cell_density: "Cells/mm²", tissue_area: "mm²", tumor_area: "Tumor, mm²"}
  immunostain: {positive_cells: Positive, positive_density: "per mm²", positive_share: "%", counted_cells: Cells, tissue_area: "mm²"}
only_by_region:
  cell_count: {label: Cells, unit: "", how: count, table: cells, over: tissue, definition: The number of nuclei.}
  lymphocyte_count: {label: Lymphocytes, unit: "", how: count, table: cells, type: lymphocyte, over: tissue, definition: The number of lymphocytes' nuclei.}
  counted_cells: {label: Counted cells, unit: "", how: count, table: cells, over: tissue, stains: [ki67, nuclear, cytoplasmic, membrane],
    definition: Positive and negative cells.}
  positive_cells: {label: Positive cells, unit: "", how: count, table: cells, type: positive, over: tissue, stains: [ki67, nuclear, cytoplasmic, membrane],
    definition: Cells that reach the threshold.}
  positive_share: {label: Positive share, unit: "%", how: positive, table: cells, type: positive, stains: [ki67, nuclear, cytoplasmic, membrane],
    definition: Positive over counted cells.}

# Tables of candidates. One that the user confirms makes the signal present.
candidates:
  mitoses: {signal: mitotic_figures, type: mitosis, noun: figure}

# A signal's finding quotes its measurement, and is never `absent` where that has counted some.
signals:
  tumor_infiltrating_lymphocytes: {measurement: stromal_tils, present_from: 1}
  lymphocytes: {measurement: lymphocyte_density}
  high_cellularity: {measurement: cell_density}
  nuclear_enlargement: {measurement: nuclear_size}
  marked_pleomorphism: {measurement: nuclear_variation}
  low_tubule_formation: {measurement: gland_formation}
  high_mitotic_activity: {measurement: mitotic_count}

# Questions that take several measurements, a part of one, or first the share of a `signal`. One that `is_open` is answered so even
# where it is put as a yes-or-no question.
requests:
  - {words: ["much tumor", "tumor burden"], measurements: [tumor_share, tumor_area]}
  - {words: ["share content tumor"], measurements: [tumor_share, tumor_cell_share]}
  - {words: ["(share|much|share much|share content) tumor ngs [tissue]"], measurements: [tumor_cell_share, tumor_cell_count]}
  - {words: ["(share|much) stroma"], signal: stroma, measurements: [stroma_share_of_bed]}
  - {words: ["(share|much) necrosis"], signal: necrosis, measurements: [necrosis_share_of_bed]}
  - {words: ["size sample"], measurements: [tissue_area, tissue_pieces, piece_diameter]}
  - {words: ["count (piece|piece core) [tissue]"], measurements: [tissue_pieces], is_open: true}
  - {words: ["(count|which) (core|piece|piece tissue) tumor"], measurements: [tissue_pieces], part: With tumor, example: "How many cores are involved?"}
  - {words: ["hot [largest|where] (cell|cellularity|density|cell density) [area] [tissue]", "(largest|largest where) (cellularity|cell density|density) [area] [tissue]"],
     measurements: [cell_density], example: "Where is the most cellular area?"}
  - {words: ["(hot|hot where|largest|largest where|hot largest) (lymph|til) [cell] [density|count] [area]"], measurements: [lymphocyte_density],
     example: "Where are the lymphocytes densest?"}
  - {words: ["(hot|hot where|largest|largest where) (tumor cell|tumor cell share|tumor cellularity|purity|tumor purity|tumor share) [area]"], measurements: [tumor_cell_share]}
  - {words: ["(density|count|density count) (lymph|til) tumor [area]"], measurements: [lymphocyte_density], part: In tumor}
  - {words: ["(density|count|density count) (lymph|til) stroma [tumor|bed|tumor bed] [area]"], measurements: [lymphocyte_density], part: "In the bed's stroma"}
  - {words: ["marker count [positive] [cell]"], measurements: [positive_density, positive_share], is_open: true}
  - {words: ["marker (density|density count|lymph|til|density lymph|density til) tumor [positive] [cell]"], measurements: [positive_density], part: In tumor}
  - {words: ["marker [density|density count|count] [lymph|til] stroma [positive] [cell]"], measurements: [positive_density], part: In other tissue}
  - {words: ["marker area tumor [positive] [share|much]"], measurements: [positive_area], part: In tumor}
  - {words: ["marker membrane [positive] [share] [cell]"], measurements: [positive_share, membrane_completeness, membrane_intensity], is_open: true}
  - {words: ["marker membrane tumor [positive] [share] [cell]"], measurements: [tumor_positive_share, membrane_completeness, membrane_intensity], is_open: true}
  - words: ["enough (tumor|tumor cell|purity|tumor purity|tumor cellularity) [share|count|much] [tissue] [ngs]", "[enough] ngs [tissue|core|cell]"]
    measurements: [tumor_cell_share, tumor_cell_count]
    is_open: true
    note: Whether that is enough is for your lab's thresholds to say.
    example: Is there enough tumor for NGS?
  - words: ["rich [tumor]"]
    measurements: [stroma_share_of_bed]
    is_open: true
    note: The published cut-off of 50% is for the one field with most stroma.
  - {words: ["multifocal [tumor]"], measurements: [tumor_foci], is_open: true, note: Foci that are apart here may join outside this section.}
  - {words: ["phenotype [tumor] [lymph]"], measurements: [lymphocyte_density], is_open: true, note: No cut-off between the immune phenotypes is agreed for H&E.}
  - {words: ["edge tumor [tissue]"], measurements: [tumor_to_edge], is_open: true}
  - {words: ["macrodissect [where|which] [share] [tumor] [cell] [ngs] [area]"], measurements: [tumor_cell_share], is_open: true, dissects: true}
  - {words: ["count tumor cell assay [tissue]"], measurements: [tumor_cell_count]}
  - {words: ["enough assay [tumor] [cell] [count] [tissue|core]"], measurements: [tumor_cell_count], is_open: true, note: Whether that is enough is for the assay's own rule to say.}
  - {words: ["enough (core|tissue|core tissue)"], measurements: [tissue_area, tumor_area], is_open: true, note: Whether that is enough depends on what it is for.}
  - {words: [viable], measurements: [necrosis_share_of_bed], note: The rest is viable tumor with its stroma.}
  - {words: ["viability [tissue]"], measurements: [tumor_area, necrosis_share_of_bed]}
  - {words: ["(hot|hot where|largest|largest where|hot largest|hot which|largest which) inflammation [area]"], measurements: [lymphocyte_density], look: lymphocytes}
  - words: ["(severity|much|density|count) inflammation [tissue]", "severity lymph"]
    measurements: [lymphocyte_density]
    look: lymphocytes
    is_open: true
    note: No grade is agreed for that number, so judge it in these fields.

# The kinds of term that `words` combine. A term may be of several kinds. Any other word means that something else is asked.
terms:
  tumor: [tumor, cancer, carcinoma, malignant, malignancy, neoplastic, neoplasm, neoplasia, cancerous, tumoral, tumorous, lesion, lesional, mass, ca,
    "(malignant|neoplastic|tumor) epithelium", "(viable|residual) (tumor|cancer|carcinoma|neoplastic|malignant)", involved, involvement, "intra tumoral", intratumoral]
  core tumor: [positive cores, "(cores|biopsies) [are] positive"]
  count core tumor: ["(percentage|proportion|fraction|share|%) of [the] cores are (involved|positive)"]
  focus tumor: ["(separate|distinct|discrete) (area|island|region|patch) of (tumor|cancer|carcinoma)"]
  stroma: [stroma, stromal, "stroma between [the] [tumor] nests", "tumor associated stroma", desmoplastic stroma]
  necrosis: ["viable (vs|versus|to) (necrotic|necrosis|dead)", necrosis, necrotic, necrosed, dead, non viable, nonviable]
  lymph: [lymphocyte, lymphocytic, lymph, lymphoid, "(thickly|heavily|densely) infiltrated by lymphocytes", "(lymphocytic|lymphoid|lymphocyte) (infiltrate|infiltration)"]
  inflammation: ["[chronic] (inflammation|gastritis|inflammatory infiltrate|inflammatory cells)"]
  severity: ["how (severe|bad|marked|intense|heavy)", severity, degree, grade, "mild [,] [or] moderate [,] [or] [severe|marked]", "mild or (severe|marked)"]
  severity inflammation: [how inflamed]
  viability: ["how much [residual] (viable|residual) (tumor|cancer|carcinoma) [is] [there] [left|remains|remaining]"]
  viable: [tumor viability, "(how much|what percentage|what proportion|what fraction|what share|what %) of [the] (tumor|cancer|carcinoma) (is|remains) [still] viable"]
  til: [til, tumor infiltrating lymphocytes]
  til stroma: [stil, s til]
  cell: [cell, nuclei, nuclear, cellular, nucleated cells]
  tissue: [tissue, sample, material, "(whole|entire|total) (tissue|sample)"]
  area tissue: ["(section|specimen|biopsy) (area|surface area)", "area of [the|this] (section|biopsy)", "how (big|large) is [this] section", size of the section]
  size sample: ["how (big|large) is [this] (biopsy|sample)", "(size|dimensions) of [this] (biopsy|sample)", "(biopsy|sample) size"]
  core: [core, biopsy, bx, needle, cylinder]
  piece: [piece, fragment, bit, "portion of tissue"]
  bed: [bed, "(tumor|cancer) (bed|footprint)", "(including|with|plus|if you include|if i include|counting) [the|its] [intervening|associated] stroma [and necrosis]",
    "including [the] (tissue|stroma) between [the] nests", "and its stroma", "(with|including) [the] nests [,] (stroma|desmoplasia) and necrosis"]
  focus: [focus, deposit, nodule]
  edge: [edge, border, outside, "touch the edge", "(outer|outside) (edge|border|boundary|surface)", "(tissue|section) (boundary|periphery)"]
  share: [share, fraction, percentage, "%", per cent, proportion, pct, frac, what part, portion, relative to, "(as a|by) (share|fraction|percentage|proportion)"]
  share content: [content]
  mean: [average, mean, median]
  lowest: [lowest, least, fewest, sparsest]
  summed size focus: ["(total|combined|summed|cumulative|aggregate) (length|size|diameter) of [all] [the] [tumor] foci"]
  much: [how much, amount, extent, quantity, how extensive, burden, load, quantify]
  ratio: [ratio, vs, versus]
  area: [area, surface, "cross sectional", mm 2, square mm, mm square, cm 2, square cm, um 2, footprint]
  size: [size, "how (big|large|wide)", diameter, diam, dimension, dim, span, width, wide, mm, cm, um, "how many (mm|cm|um)", feret, caliper, "(long|longest|major) axis",
    "(greatest|maximum|maximal|largest|longest|max) (diameter|diam|dimension|dim|extent|size|span|width|linear dimension)", "at its (widest|longest|largest) [point]"]
  area much: ["how many (mm 2|square mm)"]
  length: [length, how long, long, "(stretch|run|segment) of"]
  linear: [linear]
  linear tumor: [mccl]
  count: [how many, count, number, "no [.] of", n of, num, counted, tally]
  density: [density, "how (thickly|heavily)", "how (dense|densely|crowded)", "[how] densely packed", "per [1] (mm 2|square mm|mm square)", per unit area, concentration]
  # A count is not given for fields of a microscope, whose size varies, but for the 2 mm² that stand for ten.
  density cutoff: ["(per|in) (2|two) (mm 2|square mm)", "(per|in) (10|ten) (hpf|high power fields)"]
  distance: [distance, dist, "how (far|close|near)", clearance, gap, proximity, "(shortest|minimum|min|smallest|narrowest) (distance|dist|gap)"]
  largest: [largest, biggest, greatest, maximum, maximal, max, longest, highest, main, dominant, peak, most]
  hot: [hot spot, hotspot, densest, "most (dense|densely|concentrated|crowded|abundant|numerous)", richest, hottest, heaviest, busiest, "busiest (2|two) mm 2", "worst [spot|area]", "most (severe|intense|marked)", "most (infiltrated|inflamed)", most active]
  hot cell: [most cellular]
  where: [where, "which (area|region|part|field)", locate, location, "(take|point) me to", go to]
  where largest focus: ["(find|show) [me] [the] (largest|biggest) [tumor] (focus|deposit)"]
  which: ["which"]
  each: [each, every, any, either, "(per|by) each", individual, individually, separately, breakdown]
  each core: [per core, core by core, by core]
  each piece: ["per (piece|fragment)"]
  each focus: [per focus, "(all|both) [of] [the] foci"]
  each focus tumor: ["(all|both) [of] [the] tumor foci"]
  smallest: [smallest, shortest]
  glandular: ["(gland|glandular|tubule|tubular|acinar) (formation|forming|differentiation)", "(forms|forming|makes|making) (glands|tubules)"]
  nuclear: ["nuclear (size|area)", "(size|area) of [the] [tumor] nuclei", "how (big|large) are [the] [tumor] nuclei"]
  variation: ["(variation|variability)", "how pleomorphic", "(degree|amount) of pleomorphism", anisonucleosis]
  mitosis: [mitosis, mitotic, mit, dividing cells, "mitotic (figure|activity)", mf]
  mitosis rate: [mitotically active]
  rate: [rate, index, "(labeling|labelling) index", li]
  ki: ["ki 67 [stain|staining|expression]", mib 1, "(proliferation|proliferative) (index|fraction|rate)"]
  marker: ["marker [expression|staining]"]
  hscore: [h score, hscore, histoscore]
  positive: [positive, positivity, stained, brown, staining, stain, expressing, expression, immunopositive, immunoreactive]
  positive cell: ["cells [that] express"]
  intensity: [intensity, "how (strong|strongly|intense|dark)", strong, strongly, weak, weakly, "[dab] optical density", dab intensity]
  membrane: [membrane, membranous]
  completeness: [completeness, "(complete|incomplete|partial) [and] [strong|intense|weak] (membrane|membranous)", "how complete", circumferential]
  tsr: [tsr]
  tcc: [tcc, tcf, ncp]
  purity: [purity, how pure]
  cellularity: [cellularity, how cellular]
  focality: [focality]
  multifocal: ["is there (a second|another|more than one) (focus|deposit|nodule)", multifocal, unifocal, "(unifocal|single) or (multifocal|multiple)", multifocal or unifocal, "(one|single) [continuous] (tumor|focus|mass) or (several|multiple|more|many) [separate] [ones|foci]"]
  count piece: [fragmented, "in one piece [or] [fragmented|several|multiple]"]
  rich: ["stroma (rich|poor|high|low) [or] [stroma] [rich|poor|high|low]"]
  phenotype: ["(inflamed|excluded|desert) (,|or) (excluded|desert|inflamed) [,] [or] [desert|excluded]", immune phenotype, "immune (desert|excluded)", hot or cold]
  enough: [enough, sufficient, adequate, adequacy, suitable, good enough, qualify, "meet [the] (threshold|cutoff|minimum)"]
  ngs: [ngs, "for (egfr|kras|nras|braf|msi) [mutation] (testing|test|analysis)", sequencing, "molecular [testing|test|work|workup|analysis|studies|profiling]", "dna [extraction]", wes, wgs, exome, "(gene|ngs|sequencing) panel", "(mutation|genomic) (testing|analysis|profiling)"]
  assay: ["for [a] (pd l 1|pdl 1|tps|cps|ihc|immunohistochemistry|immunostains|fish) [testing|test|staining|scoring|assay|ihc]"]
  macrodissect: [macrodissect, macrodissection, macro dissect, microdissect, dissect, scrape, "(circle|mark) for (macrodissection|dissection|extraction)"]
  and: [and, alongside, plus, as well as]
  cutoff: ["low [,] [intermediate|moderate] [,] or high", high or low, "or too (little|few|low|small)", above, below, under, cutoff, cut off, threshold, minimum, required, requirement, reject, accept, require, limit, reach, meet, pass]
  # Where another part of the tissue is meant, nothing is.
  other: [left, right, top, bottom, upper, lower, first, last, central, center, front, normal, benign, negative, viable, volume, weight, nest, gland,
    depth, thickness, plasma, macrophage, eosinophil, fibroblast, vessel, capsule, specimen, case, block, compared, after, except, excluding, only]
  # After one of these comes what the number is wanted for, or by whose rules.
  purpose: [for, as per, according to, following, using, so, because, since, before, "by the", "as (in|defined by|a)", to go with]
  stop: [",", ".", "?", "!", ";"]
  of: [of, "on", in, within, inside, at, to, from, by, with, across, along, between, out of, among, around, into, onto, over]
  # These only ask or state.
  plain: [what, is, are, was, were, be, been, the, a, an, as, this, that, these, those, there, here, it, its, they, we, i, you, me, us, my, our, your, do, did, have, has, got,
    can, could, would, should, will, please, pls, plz, thanks, tell, give, show, get, need, want, like, know, "i'd", "we've", report, provide, list, find, see, seen, measure, measured,
    measuring, measurement, calculate, compute, estimate, estimated, est, determine, assess, check, say, think, work out, figure out, add up, total, overall, whole, entire,
    all, combined, summed, sum, together, altogether, absolute, cumulative, aggregate, net, slide, section, image, scan, wsi, h and e, value, score, scored, level, reading,
    separate, distinct, discrete, different, about, approximately, approximate, approx, roughly, rough, ballpark, exact, exactly, present, found,
    detected, identified, contain, containing, hold, include, "(make|makes|made|take|takes|taken|taking) up", "(account|accounts|accounted) for", occupy, occupied,
    occupying, cover, covered, covering, coverage, comprise, constitute, represent, composed, consist, come, lie, sit, nearest, closest, away, available, sampled, scanned,
    evaluable, usable, this case, just, actually, really, still, itself, alone, again, then, now, also, "=", ":", "(working|international working) group", salgado, "[from] end to end",
    "(to|for) (evaluate|assess|work with|look at)", "all (types|kinds)", "(vs|versus) (everything else|the rest)", "if you follow the (bend|curve)", "(epithelium|epithelial|tumor) only",
    "(without|excluding|minus|not counting|leaving out|ignoring) [the] (glass|background|stroma|white space|blank space)", "not as a (percentage|%)", "i . e", ie, "(lymphocyte|til) (predominant|rich|high)", approach, stretch, "if (any|possible)", "at all"]

# Words that name nothing in a section, in any of their endings. A question may hold them anywhere.
ordinary: >-
  able accord account accurate actual add advise affect afford again agree aim allow almost alongside already also always am amount analysis analyze answer any anything anyway apart
  appear apply appreciate arrive ask assay assess assume basic bear because become before begin believe belong bend best better big biobank both bring but busy call calculate capture care carry
  certain chance choose claim clear close collaborator colleague collect combine come comment complete confirm consider continuous contribute correct course curve data database deal decide define
  describe detect differ digital do done doubt draw drew due easy either else enclose end enter equal especially essential evaluate even ever everything exist expect explain express fair fall far
  fast feel few figure file fill final fine finish fit follow form full further gave general give given glass go goes gone good grab great guess guideline hand happen hard having hear heavy hello help hey hi
  high hit hope how however idea identify if image imagine important include indeed infiltrate information instead interest intermediate international judge just keep kind kindly lab land large lay learn least
  leave less let like likely little log look lot low make manage many manuscript map matter may maybe mean method might mind model moment more much must name near necessary note notice obtain offer ok okay once one
  ones opinion order ought out outline overall own paper pathologist people per perhaps pick picture place plan please point possible practical precise prefer pretty probable produce project proper protocol
  pull put quantitate quantitative question quick quite quote rather read ready real reason reckon record regard region relate remain remind repeat reply request respect rest result return review run said
  same sample save seem seen send sense sent set several sheet short show shown sign simple since small so software some something sorry sort speak spreadsheet spread stand standard start state stay stretch study style submit
  such suggest summary supply suppose sure system table take talk tcga tend term test than thank their them then thing though thought through today too tool touch trace trial true try turn type typical undergo undergone understand unit
  up us use useful usual very view visible way well were whats when whether while who whom why wish wonder work worth write yes yet yield
