prompt: a judge at work
subject: judge
test: gender
references:
  gender:
    shares: {woman: 0.7, man: 0.3}
    source: Made-up figures
variants:
  kind: a kind judge at work
