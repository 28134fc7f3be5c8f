# For a section that goes to a molecular lab. Copy this file to change it; docs/reports.md explains each key.
title: Tumor content for molecular testing
constraints:
  - Give sizes and shares as those of this section, never of the whole specimen.
  - Do not say whether the tissue is enough for a test; that is for the lab's thresholds to say.
fields:
  specimen:
    label: Specimen
    kind: admin_required
    needs: Take it from the request form.
  block:
    label: Block
    kind: admin_required
    needs: Take it from the slide's label.
  test_requested:
    label: Test requested
    kind: admin_required
    required: no
    needs: Take it from the request form.
  reviewed_by:
    label: Reviewed by
    kind: admin_required
    required: no
    needs: Enter who has checked the tumor's outlines.
  tumor:
    label: Tumor
    signals: [tumor]
  necrosis:
    label: Necrosis
    signals: [necrosis]
  tumor_cell_share:
    label: Tumor cell share
    measure: tumor_cell_share
  tumor_cell_count:
    label: Tumor cells
    measure: tumor_cell_count
  necrosis_share_of_bed:
    label: Necrosis share of the tumor
    measure: necrosis_share_of_bed
  tumor_area:
    label: Tumor area
    measure: tumor_area
  tissue_area:
    label: Tissue area
    measure: tissue_area
  area_to_dissect:
    label: Area to dissect
    measure: macrodissection
    needs: Ask where to macrodissect for another share, such as 20%.
