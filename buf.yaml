version: v2
modules:
  - path: protos
breaking:
  use:
    - FILE # callers generate code from these files, so names count as well as the wire
