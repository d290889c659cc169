/**:
  ros__parameters:
    encoder: encoder.safetensors
    memory: lpart
