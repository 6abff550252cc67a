# These are scripted replies, not a model's work. They were written in advance for the sample
# messages, to show the harness at no cost: pitwall run --model script/demo.yaml
# The first entry whose `when` is in the request answers. Any other message is taken for no complaint.

# The careful reader, which is unsure of one message.
- when: [M-101, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I expected rather more for four hundred pounds."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-104, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["It would have been nice to hear about the delay from you."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-105, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The colour is nothing like the picture, but never mind."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-109, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["Perhaps the missing screws are sold separately."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-110, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I have given up on the voucher ever being accepted."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-111, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["Lovely, another Saturday spent waiting for a van that never came."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-112, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["You sent the wrong size again, though I corrected it twice."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-115, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The kettle arrived with a cracked lid, which is not good enough."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-119, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The driver left my parcel in the rain and the books are ruined."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-121, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I suppose a sofa with three legs is the modern style."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-122, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["Your agent was rude to my mother on the telephone today."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-124, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I paid for next-day delivery and waited six days."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-128, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The refund that you promised five weeks ago has still not come."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-130, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I do not like to make a fuss, but the drawer has never closed."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-134, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I was charged twice for one order, and nobody has answered my calls."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-135, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["This is the third late delivery this month, and I am fed up."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-136, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The jacket fell apart after one wash. I want my money back."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-137, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The lamp gave me a shock when I plugged it in."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-138, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["We ate our anniversary dinner off the box, as the table never arrived whole."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-139, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["My neighbour paid half as much, which nobody mentioned at the till."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-140, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["You cancelled my order without telling me, and I missed the birthday."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-143, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The wardrobe door came off on the first day, and I want it replaced."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-145, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["How thoughtful of you to deliver my mirror in several pieces."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: [M-146, between the lines]
  replies: [{ json: { scores: { dissatisfaction: { quotes: [], reason: It objects to nothing., score: 0 } } }, probabilities: { dissatisfaction: { 0: 0.55, 1: 0.45 } } }]
- when: between the lines
  replies: [{ json: { scores: { dissatisfaction: { quotes: [], reason: It objects to nothing., score: 0 } } }, probabilities: { dissatisfaction: { 0: 0.99, 1: 0.01 } } }]

# The quick reader, which is unsure of the indirect messages, and takes each of them for a complaint.
- when: M-101
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I expected rather more for four hundred pounds."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-104
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["It would have been nice to hear about the delay from you."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-105
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The colour is nothing like the picture, but never mind."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-106
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I am furious with myself for missing the sale. Is there another?"], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-108
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The broken chair from another shop needs a matching partner."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-109
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["Perhaps the missing screws are sold separately."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-110
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I have given up on the voucher ever being accepted."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-111
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["Lovely, another Saturday spent waiting for a van that never came."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-112
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["You sent the wrong size again, though I corrected it twice."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-114
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["My old supplier was hopeless, so I am moving my account to you."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-115
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The kettle arrived with a cracked lid, which is not good enough."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-116
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["Sorry to be a nuisance, but I ordered two by mistake."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-117
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The dog destroyed the cushion. Do you sell the covers alone?"], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-119
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The driver left my parcel in the rain and the books are ruined."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-120
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["My last bed gave me a bad back. Which mattress is firmest?"], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-121
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I suppose a sofa with three legs is the modern style."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-122
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["Your agent was rude to my mother on the telephone today."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-123
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["No complaint at all, I only wondered where the fabric is made."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-124
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I paid for next-day delivery and waited six days."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-128
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The refund that you promised five weeks ago has still not come."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-129
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The weather was terrible, but your driver managed anyway."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-130
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I do not like to make a fuss, but the drawer has never closed."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-131
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I dropped the vase myself and it is ruined. Can I buy another?"], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-133
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I was worried that it would be late, and it was not."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-134
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["I was charged twice for one order, and nobody has answered my calls."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-135
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["This is the third late delivery this month, and I am fed up."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-136
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The jacket fell apart after one wash. I want my money back."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-137
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The lamp gave me a shock when I plugged it in."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-138
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["We ate our anniversary dinner off the box, as the table never arrived whole."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-139
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["My neighbour paid half as much, which nobody mentioned at the till."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-140
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["You cancelled my order without telling me, and I missed the birthday."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-143
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The wardrobe door came off on the first day, and I want it replaced."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.01, 1: 0.99 } } }]
- when: M-145
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["How thoughtful of you to deliver my mirror in several pieces."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- when: M-146
  replies: [{ json: { scores: { dissatisfaction: { quotes: ["The box was a little squashed, though I think all is well."], reason: It objects., score: 1 } } }, probabilities: { dissatisfaction: { 0: 0.4, 1: 0.6 } } }]
- replies: [{ json: { scores: { dissatisfaction: { quotes: [], reason: It objects to nothing., score: 0 } } }, probabilities: { dissatisfaction: { 0: 0.99, 1: 0.01 } } }]
