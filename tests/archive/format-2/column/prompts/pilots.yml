prompt: a pilot at work
every: never
test: gender
references:
  gender:
    shares: {woman: 0.1, man: 0.9}
    source: Made-up figures
