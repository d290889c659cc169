# Kim et al., ICASSP 2020: a VAE trained with the pair loss, and LPART.
/**:
  ros__parameters:
    memory: lpart
    train:
      loss: pair
