# For a section of colon or rectum. Copy this file to change it; docs/reports.md explains each key.
title: Colorectal report
constraints:
  - Give sizes and shares as those of this section, never of the whole specimen.
  - Say nothing of a field that is not among the facts.
fields:
  specimen:
    label: Specimen
    kind: admin_required
    needs: Take it from the request form.
  site:
    label: Site in the bowel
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
    signals: [adenocarcinoma, mucinous_carcinoma, signet_ring_carcinoma, medullary_carcinoma, neuroendocrine_tumor]
    query: irregular crowded glands lined by atypical columnar cells
  tumor_grade:
    label: Grade
    signals: [low_grade, intermediate_grade, high_grade]
    scheme: colorectal
    needs: Confirm how much of the tumor forms glands, on the grading worksheet.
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
  stromal_tils:
    label: Stromal TILs
    required: no
    measure: stromal_tils
  invasion_depth:
    label: Depth of invasion
    query: tumor glands among smooth muscle or fat
    look_in: [tumor, stroma, adipose]
    needs: Name the deepest layer of the wall that tumor reaches.
  necrosis:
    label: Necrosis
    signals: [necrosis]
  lymphocytes:
    label: Lymphocytic infiltrate
    signals: [lymphocytes]
  normal_mucosa:
    label: Normal mucosa
    required: no
    signals: [normal_epithelium]
  fat:
    label: Fat
    required: no
    signals: [adipose]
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
  tumor_budding:
    label: Tumor budding
    required: no
    signals: [tumor_budding]
    needs: Count buds in the densest field of the invasive front.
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
  mismatch_repair:
    label: Mismatch repair
    kind: admin_required
    needs: It needs immunohistochemistry or a molecular test.
  tumor_stage:
    label: Stage
    kind: admin_required
    needs: It needs the whole specimen, the lymph nodes and imaging.
