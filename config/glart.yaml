# The ARLET paper's VAE+GLART: a VAE trained for one epoch with the contrastive loss, and GLART.
/**:
  ros__parameters:
    memory: glart
    train:
      loss: contrastive
      latent_size: 16
      epochs: 1.0
