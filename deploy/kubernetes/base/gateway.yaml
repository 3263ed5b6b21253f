apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/component: gateway}
    spec:
      containers:
        - name: server
          image: shopglot
          args: [serve, gateway, --port, "50050", --http-port, "8080"]
          env:
            - {name: SHOPGLOT_CORRECTOR, value: "corrector:50051"}
            - {name: SHOPGLOT_TRANSLATOR, value: "translator:50052"}
            - {name: SHOPGLOT_SEARCH, value: "search:50053"}
            - {name: SHOPGLOT_REDIS, value: "redis://redis:6379"}
          ports:
            - {name: grpc, containerPort: 50050}
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 1Gi}
          # Over HTTP: a gateway that sheds load refuses gRPC health checks too. It has no start-up
          # probe, because it rightly stays unready for as long as a stage is.
          readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe:
            httpGet: {path: /metrics, port: 8080}
            initialDelaySeconds: 30
            periodSeconds: 20
            timeoutSeconds: 10
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app.kubernetes.io/component: gateway}
  ports:
    - {name: http, port: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway-grpc
spec:
  clusterIP: None  # a cluster IP would pin each gRPC client to one pod
  selector: {app.kubernetes.io/component: gateway}
  ports:
    - {name: grpc, port: 50050}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gateway}
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: gateway}
