# Serves the index in the folder `index` of the claim `shopglot-index`, which you provide.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      kind: Deployment
      name: corrector|translator|search
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: any
      spec:
        template:
          spec:
            containers:
              - name: server
                env:
                  - {name: SHOPGLOT_CATALOG, value: /var/lib/shopglot/index}
                volumeMounts:
                  - {name: index, mountPath: /var/lib/shopglot, readOnly: true}
            volumes:
              - name: index
                persistentVolumeClaim: {claimName: shopglot-index, readOnly: true}
