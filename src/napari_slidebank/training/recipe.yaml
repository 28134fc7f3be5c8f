# How the shipped tissue network is fitted: `slidebank fit DATA --network`. docs/fitting.md describes DATA,
# and where the shipped weights' own history differs from this.
# A label lists the classes that the tissue may be. A source's tiles are drawn in proportion to its weight.
fold_steps: 1500
steps: 5900
batch: 12
learning_rate: 0.0028
tested_organs: [stomach, gastric, duodenum, colon, rectum, colorectal, liver, gallbladder, peritoneum, skin, lung, breast, lymph node]
caveats:
  necrosis: Rests on labels from few patients.
  muscle: Smooth muscle and dense stroma are often taken for each other.
  blood: Only pools are mapped, inside vessels or not.
  mucin: Only pools outside cells are mapped.
  normal_epithelium: Includes liver, adenomas and other benign epithelium.
folds:  # lymph nodes go with breast, whose metastases they hold
  a: [adrenal, adnexa, stomach, esophagus, gallbladder, lung, prostate, soft tissue, fat, skin]
  b: [pancreas, liver, spleen, breast, lymph node, brain, pituitary, kidney, placenta, mouth]
  c: [colon, bowel, gut, appendix, duodenum, peritoneum, omentum, bone, endometrium, unstated]
left_out: [erosion, lung-squamous-cell-carcinoma]  # the cases of the slides that the tests and the docs use
fields:
  credit: Pathology Atlas, Serdar Balcı and contributors, and PBPath; MIT
  weight: 1.15
sets:
  - name: ebhi
    organ: colon
    folder: emhaihsan/EBHI-Segmentation
    commit: 211f175d5a7c
    credit: EBHI-Seg, Shi et al. 2023; CC BY 4.0
    mpp: 1.3
    weight: 0.10
    patient: "\\d{7}"
    left_out: 0.2
    groups:
      - {files: EBHI-SEG/Adenocarcinoma/image/*.png, masks: [image, label], label: [tumor], elsewhere: [stroma, lymphocytes, muscle, necrosis, blood, mucin, glass]}
      - {files: EBHI-SEG/High-grade IN/image/*.png, masks: [image, label], label: [tumor], elsewhere: [stroma, lymphocytes, blood, mucin, glass]}
      - {files: EBHI-SEG/Low-grade IN/image/*1.png, masks: [image, label], label: [normal_epithelium], elsewhere: [stroma, lymphocytes, blood, mucin, glass]}
      - {files: EBHI-SEG/Polyp/image/*.png, masks: [image, label], label: [normal_epithelium], elsewhere: [stroma, lymphocytes, blood, mucin, glass]}
      - {files: EBHI-SEG/Normal/image/*.png, masks: [image, label], label: [normal_epithelium], elsewhere: [stroma, lymphocytes, blood, mucin, glass]}
  - name: brca-m2c
    organ: breast
    most: 2000
    folder: cells/breast
    credit: BRCA-M2C, Abousamra et al. 2021; BSD-3-Clause
    mpp: 0.5
    weight: 0.10
    patient: "^.{12}"
    left_out: 0.2
    groups:
      - {files: images/*.jpg, dots: dots.csv}
  - name: brecahad
    organ: breast
    folder: regions/breast
    credit: BreCaHAD, Aksac et al. 2019; CC BY 4.0
    mpp: 0.25
    weight: 0.025
    groups:  # many tumor cells have no dot
      - {files: images/*.jpg, masks: [images, masks], reach_um: 8, label: [tumor], elsewhere: [tumor, stroma, adipose, lymphocytes]}
  - name: ucsb-breast
    organ: breast
    folder: mchelali/Color-Deconvolution
    commit: a8ba35cdaef2
    credit: UCSB Bio-Segmentation benchmark, Drelie Gelasca et al. 2008; CC BY 3.0
    mpp: 0.4
    weight: 0.04
    groups:
      - {files: DataSet/BreastCancerCell_dataset/*malignant*_ccd.tif, densest: 0.4, label: [tumor], elsewhere: [tumor, stroma, adipose]}
      - {files: DataSet/BreastCancerCell_dataset/*benign*_ccd.tif, densest: 0.25, label: [normal_epithelium], elsewhere: [normal_epithelium, stroma, adipose]}
  - name: endometrium
    organ: endometrium
    folder: ssea-lab/DL4ETI
    commit: 269b09aea787
    credit: Sun et al., IEEE JBHI 2020; MIT
    mpp: 0.75
    weight: 0.025
    balance: true
    groups:
      - {files: external_dataset/EA/*.JPG, densest: 0.5, label: [tumor]}
      - {files: external_dataset/NE*/*.JPG, label: [normal_epithelium, stroma, blood]}
  - name: oral
    organ: mouth
    folder: atlan-antillia/EfficientNet-Histopathologic-Oral-Cancer
    commit: 91e63ad9737a
    credit: Rahman et al., Data in Brief 2020; CC BY 4.0
    mpp: 1.0
    weight: 0.025
    balance: true
    groups:
      - {files: projects/Oral-Cancer/Oral_Cancer_Images/t*/OSCC/OSCC_400x_*.jpg, densest: 0.6, label: [tumor]}
      - {files: projects/Oral-Cancer/Oral_Cancer_Images/t*/Normal/Normal_400x_*.jpg, densest: 0.5, label: [normal_epithelium], elsewhere: [normal_epithelium, stroma, lymphocytes]}
  - name: ocdc
    organ: mouth
    folder: regions/oral
    credit: OCDC, Freire et al. 2022; CC BY 4.0
    mpp: 0.5
    weight: 0.015
    groups:
      - {files: images/*.jpg, masks: [images, masks], label: [tumor], elsewhere: [not_tumor]}
  - name: camelyon
    organ: lymph node
    folder: regions/lymph-node
    credit: CAMELYON, Litjens et al. 2018; CC0
    mpp: 1.0
    weight: 0.03
    groups:
      - {files: images/*.jpg, masks: [images, masks], densest: 0.55, label: [tumor], elsewhere: [lymphocytes, stroma, adipose, blood, glass]}
  - name: pcam
    organ: lymph node
    most: 2000
    folder: tiles/pcam-train
    credit: Veeling et al. 2018, from CAMELYON16; CC0
    mpp: 0.97
    weight: 0.05
    groups:
      - {files: tumor/*.jpg, densest: 0.55, label: [tumor], elsewhere: [tumor, stroma, lymphocytes, necrosis, glass]}
      - {files: normal/*.jpg, label: [lymphocytes, stroma, adipose, blood, other_benign]}
  - name: rings
    organ: prostate
    folder: regions/prostate
    credit: RINGS, Salvi et al. 2021; CC BY 4.0
    mpp: 1.4
    weight: 0.025
    groups:
      - {files: images/*.jpg, masks: [images, masks], label: [tumor], elsewhere: [normal_epithelium, stroma, muscle, mucin, glass]}
  - name: kather2016
    organ: colon
    most: 2000
    folder: tiles/kather2016
    credit: Kather et al., Sci Rep 2016; CC BY 4.0
    mpp: 0.495
    weight: 0.17
    patient: "^slide\\d+"
    groups:  # what the classes `stroma` and `debris` hold differs by slide
      - {files: tumor/*.jpg, label: [tumor]}
      - {files: "stroma/slide?[0236]*.jpg", label: [stroma]}
      - {files: "stroma/slide?[1489]*.jpg", label: [stroma, muscle]}
      - {files: lymphocytes/*.jpg, label: [lymphocytes]}
      - {files: mucosa/*.jpg, label: [normal_epithelium]}
      - {files: adipose/*.jpg, label: [adipose]}
      - {files: empty/*.jpg, label: [glass]}
      - {files: "debris/slide0[16]*.jpg", label: [blood]}
      - {files: "debris/slide0[23]*.jpg", label: [necrosis]}
      - {files: "debris/slide0[49]*.jpg", label: [mucin]}
  - name: nct-crc
    organ: colon
    most: 2000
    folder: tiles/nct-crc
    credit: Kather, Halama and Marx 2018; CC BY 4.0
    mpp: 0.5
    weight: 0.012
    groups:
      - {files: mucosa/*.jpg, label: [normal_epithelium]}
      - {files: muscle/*.jpg, label: [muscle]}
      - {files: stroma/*.jpg, label: [stroma]}
  - name: osteosarcoma
    organ: bone
    folder: tiles/osteosarcoma
    credit: Leavey et al., TCIA 2019; CC BY 3.0
    mpp: 0.5  # judged from its cells
    weight: 0.035
    groups:
      - {files: tumor/*.jpg, densest: 0.6, label: [tumor]}
      - {files: necrosis/*.jpg, densest: 0.7, label: [necrosis], elsewhere: [necrosis, stroma]}
      - {files: non-tumor/*.jpg, label: [stroma, muscle, adipose, lymphocytes, blood, mucin, other_benign]}
