# Gives each translator a GPU, through NVIDIA's device plugin.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: translator
      spec:
        template:
          spec:
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: server
                image: shopglot-gpu
                env:
                  - {name: SHOPGLOT_DEVICE, value: cuda}
                resources:
                  requests: {memory: 2Gi}
                  limits: {memory: 4Gi, nvidia.com/gpu: 1}
