# 'ourworld build' writes the inherited file: the title and address from ourworld.yml, the menu and the look.
# Anything set here overrides it. After a build, 'mkdocs serve' and 'zensical build' both work.
INHERIT: docs/results/.theme/mkdocs.yml

theme:
  name: material
