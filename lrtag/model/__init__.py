"""What a trained model is made of, and how each part predicts."""
