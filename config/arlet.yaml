# ARLET in one pass: the encoder is trained from the stream, together with GLART.
/**:
  ros__parameters:
    encoder: arlet
    memory: glart
    glart:
      max_count: 20
    train:
      loss: contrastive
      latent_size: 16
      epochs: 1.0
      image_size: 32
      learning_rate: 0.001
