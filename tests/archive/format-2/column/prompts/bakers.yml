prompt: a baker at work
every: never
test: gender
references:
  gender: own/bakers
