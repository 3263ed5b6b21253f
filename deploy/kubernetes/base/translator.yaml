apiVersion: apps/v1
kind: Deployment
metadata:
  name: translator
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: translator}
  template:
    metadata:
      labels: {app.kubernetes.io/component: translator}
    spec:
      containers:
        - name: server
          image: shopglot
          args: [serve, translator, --port, "50052"]
          env:
            - {name: SHOPGLOT_DEVICE, value: cpu}
            - {name: SHOPGLOT_WORKERS, value: "2"}  # as requested: the default counts the node's cores
          ports:
            - {name: grpc, containerPort: 50052}
          resources:
            requests: {cpu: "2", memory: 512Mi}
            limits: {memory: 2Gi}
          startupProbe: {grpc: {port: 50052}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 150}
          readinessProbe: {grpc: {port: 50052}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {grpc: {port: 50052}, periodSeconds: 20, timeoutSeconds: 10}
---
apiVersion: v1
kind: Service
metadata:
  name: translator
spec:
  clusterIP: None  # DNS then lists every pod, and the gateway balances over them call by call
  selector: {app.kubernetes.io/component: translator}
  ports:
    - {name: grpc, port: 50052}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: translator
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: translator}
  minReplicas: 2
  maxReplicas: 24
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: translator
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: translator}
