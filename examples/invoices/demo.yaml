# These are scripted replies, not a model's work. They were made with the sample invoices, to show the
# harness at no cost: pitwall run --model script/demo.yaml. Any other invoice gets no answer.
- when: BW-20418
  replies:
    - &a1
      json:
        supplier:
          quote: Brightwater Paper Ltd
          value: Brightwater Paper Ltd
        number:
          quote: BW-20418
          value: BW-20418
        issued:
          quote: 2 November 2026
          value: 2026-11-02
        po:
          quote: PO-1041
          value: PO-1041
        total:
          quote: 1,133.40
          value: 1133.4
        lines:
          - what:
              quote: Copy paper, forty boxes
              value: Copy paper, forty boxes
            amount:
              quote: "880.00"
              value: 880
          - what:
              quote: Envelopes with window
              value: Envelopes with window
            amount:
              quote: "64.50"
              value: 64.5
          - what:
              quote: VAT at 20%
              value: VAT at 20%
            amount:
              quote: "188.90"
              value: 188.9
    - *a1
    - *a1
- when: RE-26-0877
  replies:
    - &a2
      json:
        supplier:
          quote: Kesselring Werkzeug GmbH
          value: Kesselring Werkzeug GmbH
        number:
          quote: RE-26-0877
          value: RE-26-0877
        issued:
          quote: 3. November 2026
          value: 2026-11-03
        po:
          quote: PO-1042
          value: PO-1042
        total:
          quote: 1.365,41
          value: 1365.41
        lines:
          - what:
              quote: Akkuschrauber mit Koffer
              value: Akkuschrauber mit Koffer
            amount:
              quote: 1.037,40
              value: 1037.4
          - what:
              quote: Bohrersatz aus Hartmetall
              value: Bohrersatz aus Hartmetall
            amount:
              quote: 110,00
              value: 110
          - what:
              quote: Umsatzsteuer 19 %
              value: Umsatzsteuer 19 %
            amount:
              quote: 218,01
              value: 218.01
    - *a2
    - *a2
- when: F2026-311
  replies:
    - &a3
      json:
        supplier:
          quote: Ateliers du Vaucluse SARL
          value: Ateliers du Vaucluse SARL
        number:
          quote: F2026-311
          value: F2026-311
        issued:
          quote: 9 novembre 2026
          value: 2026-11-09
        po:
          quote: PO-1043
          value: PO-1043
        total:
          quote: 2 956,00
          value: 2956
        lines:
          - what:
              quote: Tables de réunion en chêne
              value: Tables de réunion en chêne
            amount:
              quote: 2 200,00
              value: 2200
          - what:
              quote: Livraison et montage
              value: Livraison et montage
            amount:
              quote: 180,00
              value: 180
          - what:
              quote: TVA 20 %
              value: TVA 20 %
            amount:
              quote: 476,00
              value: 476
    - *a3
    - *a3
- when: NC-7731
  replies:
    - &a4
      json:
        supplier:
          quote: Northgate Cleaning Ltd
          value: Northgate Cleaning Ltd
        number:
          quote: NC-7731
          value: NC-7731
        issued:
          quote: 16 November 2026
          value: 2026-11-16
        po:
          quote: PO-1044
          value: PO-1044
        total:
          quote: 1,668.00
          value: 1668
        lines:
          - what:
              quote: Office cleaning in October
              value: Office cleaning in October
            amount:
              quote: 1,150.00
              value: 1150
          - what:
              quote: Windows, inside and out
              value: Windows, inside and out
            amount:
              quote: "240.00"
              value: 240
          - what:
              quote: VAT at 20%
              value: VAT at 20%
            amount:
              quote: "278.00"
              value: 278
    - *a4
    - *a4
- when: HC-5592
  replies:
    - &a5
      json:
        supplier:
          quote: Harrowby Couriers Ltd
          value: Harrowby Couriers Ltd
        number:
          quote: HC-5592
          value: HC-5592
        issued:
          quote: 20 November 2026
          value: 2026-11-20
        po:
          quote: PO-1045
          value: PO-1045
        total:
          quote: "408.00"
          value: 408
        lines:
          - what:
              quote: Parcels within the city
              value: Parcels within the city
            amount:
              quote: "312.00"
              value: 312
          - what:
              quote: Fuel surcharge
              value: Fuel surcharge
            amount:
              quote: "28.00"
              value: 28
          - what:
              quote: VAT at 20%
              value: VAT at 20%
            amount:
              quote: "68.00"
              value: 68
    - *a5
    - *a5
