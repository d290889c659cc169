/**:
  ros__parameters:
    encoder: pretrained
    memory: graph
    trunk:
      width: 56
      height: 42
