apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - corrector.yaml
  - translator.yaml
  - search.yaml
  - gateway.yaml
  - redis.yaml
  - network.yaml
labels:
  - pairs:
      app.kubernetes.io/name: shopglot
    includeSelectors: true
patches:
  - path: confinement.yaml
    target:
      kind: Deployment
  - path: server.yaml
    target:
      kind: Deployment
      name: corrector|translator|search|gateway
