/**:
  ros__parameters:
    encoder: arlet
    memory: glart
    train:
      channels: 4
      image_size: 8
      latent_size: 4
