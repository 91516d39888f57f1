"""What the tests share: a scripted model, and the real product in an isolated account."""
