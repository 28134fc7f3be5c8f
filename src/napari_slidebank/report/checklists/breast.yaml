# For a section of breast. Copy this file to change it; docs/reports.md explains each key.
title: Breast report
constraints:
  - Give sizes and shares as those of this section, never of the whole specimen.
  - Say nothing of a field that is not among the facts.
fields:
  specimen:
    label: Specimen
    kind: admin_required
    needs: Take it from the request form.
  site:
    label: Side and site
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
    signals: [invasive_ductal_carcinoma, invasive_lobular_carcinoma, mucinous_carcinoma, tubular_carcinoma,
      micropapillary_carcinoma, metaplastic_carcinoma]
    query: nests, tubules or single files of atypical cells in fibrous stroma
  tumor_grade:
    label: Nottingham grade
    signals: [low_grade, intermediate_grade, high_grade]
    scheme: nottingham
    needs: Confirm tubules, pleomorphism and mitoses on the grading worksheet.
  nuclear_pleomorphism:
    label: Marked nuclear pleomorphism
    required: no
    signals: [marked_pleomorphism]
    min_patches: 2
  mitotic_activity:
    label: High mitotic activity
    required: no
    signals: [high_mitotic_activity]
    needs: Count mitoses in the most active area.
  mitotic_count:
    label: Mitotic count
    required: no
    measure: mitotic_count
    needs: Confirm the candidate figures.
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
  tumor_foci:
    label: Tumor foci
    required: no
    measure: tumor_foci
  tumor_cell_share:
    label: Tumor cell share
    required: no
    measure: tumor_cell_share
  stromal_tils:
    label: Stromal TILs
    required: no
    measure: stromal_tils
  in_situ_disease:
    label: In-situ carcinoma
    signals: [ductal_carcinoma_in_situ, lobular_carcinoma_in_situ]
    needs: The map does not tell in-situ from invasive tumor.
  necrosis:
    label: Necrosis
    signals: [necrosis]
  calcification:
    label: Calcification
    required: no
    signals: [calcification]
  lymphocytes:
    label: Lymphocytic infiltrate
    signals: [lymphocytes]
  tissue_composition:
    label: Tissue composition
    measure: composition
  lymphovascular_invasion:
    label: Lymphovascular invasion
    signals: [lymphovascular_invasion]
    needs: Check the vessels at the tumor's edge.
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
  receptor_status:
    label: ER, PR and HER2
    kind: admin_required
    needs: They need immunohistochemistry.
  tumor_stage:
    label: Stage
    kind: admin_required
    needs: It needs the whole specimen, the lymph nodes and imaging.
