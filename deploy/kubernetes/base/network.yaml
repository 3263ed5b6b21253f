# The stages and Redis ask for no password, so only the gateway may reach them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: behind-the-gateway
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: shopglot}
    matchExpressions:
      - key: app.kubernetes.io/component
        operator: In
        values: [corrector, translator, search, redis]
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: gateway}
