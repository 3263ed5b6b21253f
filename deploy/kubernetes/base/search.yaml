apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: search}
  template:
    metadata:
      labels: {app.kubernetes.io/component: search}
    spec:
      containers:
        - name: server
          image: shopglot
          args: [serve, search, --port, "50053"]
          ports:
            - {name: grpc, containerPort: 50053}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
          startupProbe: {grpc: {port: 50053}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 150}
          readinessProbe: {grpc: {port: 50053}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {grpc: {port: 50053}, periodSeconds: 20, timeoutSeconds: 10}
---
apiVersion: v1
kind: Service
metadata:
  name: search
spec:
  clusterIP: None  # DNS then lists every pod, and the gateway balances over them call by call
  selector: {app.kubernetes.io/component: search}
  ports:
    - {name: grpc, port: 50053}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: search
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: search}
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: search
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: search}
