FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
RUN apk add --no-cache bash
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
        go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/weir ./cmd/server && \
    .ci/notices collect /out/licenses

FROM alpine:3.22 AS base
RUN adduser -D -u 10001 weir
COPY --from=build /out/weir /usr/local/bin/weir
COPY --from=build /out/licenses /usr/share/licenses/weir/third-party
COPY LICENSE THIRD_PARTY.md /usr/share/licenses/weir/
ENV WEIR_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["wget", "-q", "-Y", "off", "-O", "/dev/null", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["weir"]

# The demo runs the built-in Postgres, so it alone needs its programs.
FROM base AS demo
RUN apk add --no-cache postgresql17
USER 10001
CMD ["demo"]

FROM base AS weir
USER 10001
CMD ["serve"]
