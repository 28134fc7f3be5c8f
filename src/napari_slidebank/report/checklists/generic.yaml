# For any H&E section. Copy this file to change it; docs/reports.md explains each key.
title: Slide report
constraints:
  - Give sizes and shares as those of this section, never of the whole specimen.
  - Say nothing of a field that is not among the facts.
fields:
  specimen:
    label: Specimen
    kind: admin_required
    needs: Take it from the request form.
  site:
    label: Site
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
    signals: [adenocarcinoma, squamous_cell_carcinoma, neuroendocrine_tumor, urothelial_carcinoma,
      basal_cell_carcinoma, melanoma, sarcoma, lymphoma]
    query: the architecture and cells of well-preserved tumor
  tumor_grade:
    label: Grade
    signals: [low_grade, intermediate_grade, high_grade]
    needs: Grade the least differentiated area.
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
  necrosis_share_of_bed:
    label: Necrosis share of the tumor
    required: no
    measure: necrosis_share_of_bed
  mitotic_count:
    label: Mitotic count
    required: no
    measure: mitotic_count
    needs: Confirm the candidate figures.
  necrosis:
    label: Necrosis
    signals: [necrosis]
  lymphocytes:
    label: Lymphocytic infiltrate
    signals: [lymphocytes]
  tissue_area:
    label: Tissue area
    measure: tissue_area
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
