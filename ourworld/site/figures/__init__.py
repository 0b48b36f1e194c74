"""What a figure shows, for any page or article; and a figure as an image. The templates lay them out."""
