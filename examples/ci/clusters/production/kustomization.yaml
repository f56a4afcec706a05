apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
namePrefix: production.
patches:
  - target: { kind: Cluster }
    patch: |
      - { op: add, path: /spec/networking/weave/connLimit, value: 300 }
