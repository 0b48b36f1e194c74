title: A made-up column
images: 6
min_images: 4
publish: {folder: ../public}
