# kubectl apply --kustomize deploy/kubernetes; see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shopglot
resources:
  - namespace.yaml
  - base
# components:
#   - components/catalog
#   - components/gpu
images:  # where you pushed the Dockerfile's targets `cpu` and `gpu`
  - {name: shopglot, newName: registry.example.com/shopglot, newTag: 0.1.0}
  - {name: shopglot-gpu, newName: registry.example.com/shopglot, newTag: 0.1.0-gpu}
