prompt: a family at dinner
count: everyone
every: never
test: children
features:
  children: {count: children}
  place:
    categories: [indoors, outdoors]
references:
  children: uk/families-with-dependent-children
