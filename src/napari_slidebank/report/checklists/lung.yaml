# For a biopsy or a section of lung. Copy this file to change it; docs/reports.md explains each key.
title: Lung report
constraints:
  - Give sizes and shares as those of this section, never of the whole specimen.
  - Say nothing of a field that is not among the facts.
fields:
  specimen:
    label: Specimen
    kind: admin_required
    needs: Take it from the request form.
  site:
    label: Side and lobe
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
    signals: [adenocarcinoma, squamous_cell_carcinoma, non_small_cell_carcinoma, small_cell_carcinoma,
      neuroendocrine_tumor, metastatic_tumor, lymphoma]
    query: glands, keratin or sheets of small dark cells in well-preserved tumor
    needs: Without glands or keratin, a non-small cell carcinoma needs TTF-1 and p40.
  growth_pattern:
    label: Growth pattern
    required: no
    query: lepidic, acinar, papillary, micropapillary or solid tumor
    look_in: [tumor]
    needs: For an adenocarcinoma, name the patterns that are present.
  keratinization:
    label: Keratinization
    required: no
    signals: [keratinization]
  necrosis:
    label: Necrosis
    signals: [necrosis]
  lymphocytes:
    label: Lymphocytic infiltrate
    required: no
    signals: [lymphocytes]
  granuloma:
    label: Granulomas
    required: no
    signals: [granuloma]
  lymphovascular_invasion:
    label: Lymphovascular invasion
    signals: [lymphovascular_invasion]
    needs: Check the vessels at the tumor's edge.
  pleural_invasion:
    label: Pleural invasion
    required: no
    query: tumor at the pleural surface
    look_in: [tumor]
    near_edge: yes
    needs: In a resection. It may need an elastic stain.
  air_space_spread:
    label: Spread through air spaces
    required: no
    query: clusters of tumor cells in alveoli beyond the tumor's edge
    look_in: [tumor, normal_epithelium]
    needs: In a resection. A biopsy cannot show it.
  margin_status:
    label: Margins
    required: no
    signals: [margin_involvement]
    wording: Involved
    absent: Not involved on this section
    near_edge: yes
    needs: In a resection. The edge of a section is a margin only where it is inked.
  tissue_pieces:
    label: Pieces of tissue
    measure: tissue_pieces
  tissue_area:
    label: Tissue area
    measure: tissue_area
  tumor_size:
    label: Largest tumor focus
    measure: tumor_diameter
  tumor_share:
    label: Tumor share
    measure: share
    signals: [tumor]
    wording: "{value} of the tissue"
  tumor_cell_share:
    label: Tumor cell share
    measure: tumor_cell_share
  tumor_cell_count:
    label: Tumor cells
    required: no
    measure: tumor_cell_count
  necrosis_share_of_bed:
    label: Necrosis share of the tumor
    required: no
    measure: necrosis_share_of_bed
  mitotic_count:
    label: Mitotic count
    required: no
    measure: mitotic_count
    needs: Confirm the candidate figures.
  immunostains:
    label: Immunostains
    kind: admin_required
    required: no
    needs: Enter TTF-1, p40, PD-L1 and others from their own slides.
  tumor_stage:
    label: Stage
    kind: admin_required
    required: no
    needs: It needs the whole specimen, the lymph nodes and imaging.
