# A pretrained backbone and the concept graph: it works from the first frame, and needs no training.
/**:
  ros__parameters:
    encoder: pretrained
    memory: graph
