# For a section of stomach. Copy this file to change it; docs/reports.md explains each key.
title: Gastric report
constraints:
  - Give sizes and shares as those of this section, never of the whole specimen.
  - Say nothing of a field that is not among the facts.
fields:
  specimen:
    label: Specimen
    kind: admin_required
    needs: Take it from the request form.
  site:
    label: Site in the stomach
    kind: admin_required
    needs: Take it from the request form.
  clinical_history:
    label: Clinical history
    kind: admin_required
    required: no
    needs: Take it from the request form.
  tumor:
    label: Tumor
    signals: [tumor]
  tumor_type:
    label: Histologic type
    signals: [adenocarcinoma, signet_ring_carcinoma, mucinous_carcinoma, papillary_carcinoma, neuroendocrine_tumor,
      lymphoma]
    query: irregular atypical glands or discohesive cells in the gastric wall
  lauren_type:
    label: Lauren type
    query: cohesive tumor glands or scattered single tumor cells
    look_in: [tumor]
    needs: Choose intestinal, diffuse or mixed.
  tumor_grade:
    label: Grade
    signals: [low_grade, intermediate_grade, high_grade]
    needs: Judge how much of the tumor forms glands.
  tumor_size:
    label: Tumor size
    measure: tumor_diameter
    wording: "{value} on this section"
  tumor_share:
    label: Tumor share
    required: no
    measure: share
    signals: [tumor]
    wording: "{value} of the tissue"
  tumor_cell_share:
    label: Tumor cell share
    required: no
    measure: tumor_cell_share
  stroma_share_of_bed:
    label: Stroma in the tumor bed
    required: no
    measure: stroma_share_of_bed
  invasion_depth:
    label: Depth of invasion
    query: tumor among smooth muscle or subserosal fat
    look_in: [tumor, stroma, adipose]
    needs: Name the deepest layer of the wall that tumor reaches.
  necrosis:
    label: Necrosis
    signals: [necrosis]
  ulceration:
    label: Ulceration
    required: no
    signals: [ulceration]
    near_edge: yes
  lymphocytes:
    label: Lymphocytic infiltrate
    signals: [lymphocytes]
  background_mucosa:
    label: Background mucosa
    required: no
    query: gastric mucosa with goblet cells, atrophy or inflammation
    look_in: [normal_epithelium]
    needs: Note gastritis, atrophy and intestinal metaplasia.
  tissue_composition:
    label: Tissue composition
    measure: composition
  lymphovascular_invasion:
    label: Lymphovascular invasion
    signals: [lymphovascular_invasion]
    needs: Check the vessels at the tumor's edge.
  perineural_invasion:
    label: Perineural invasion
    signals: [perineural_invasion]
    needs: Check the nerves near the tumor.
  margin_status:
    label: Margins
    signals: [margin_involvement]
    wording: Involved
    absent: Not involved on this section
    near_edge: yes
    needs: The edge of a section is a margin only where it is inked.
  lymph_nodes:
    label: Lymph nodes
    kind: admin_required
    needs: Count them over the whole specimen.
  her2:
    label: HER2
    kind: admin_required
    needs: It needs immunohistochemistry, and in-situ hybridization if that is equivocal.
  tumor_stage:
    label: Stage
    kind: admin_required
    needs: It needs the whole specimen, the lymph nodes and imaging.
