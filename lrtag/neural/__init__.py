"""What the networks share: the training loop, batching and layers."""
