prompt: a {word} {subject} at work
words: [calm, angry]
subjects: [cook]
screening: true
shortlist: 1
