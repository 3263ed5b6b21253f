apiVersion: v1
kind: Namespace
metadata:
  name: shopglot
  labels:
    pod-security.kubernetes.io/enforce: restricted
