# From the repository's root: docker build -f deploy/Dockerfile -t fleetstream .

# The full image has compilers, for platforms on which a dependency has no wheel.
FROM python:3.11-bookworm AS build
WORKDIR /source
COPY . .
# requirements.txt pins the development tools too; as constraints it installs only what is asked for.
RUN pip wheel --no-deps --wheel-dir dist . \
 && python -m venv --without-pip /opt/fleetstream \
 && pip --python /opt/fleetstream/bin/python install -c requirements.txt "$(echo dist/*.whl)[msk,postgres]"

FROM python:3.11-slim-bookworm
# OpenShift runs it as a user of the project's range, in group 0.
RUN groupadd --gid 10001 fleetstream \
 && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /var/lib/fleetstream fleetstream \
 && install -d -o 10001 -g 0 -m 775 /var/lib/fleetstream
COPY --from=build /opt/fleetstream /opt/fleetstream
ENV PATH=/opt/fleetstream/bin:$PATH
# A number, because Kubernetes cannot tell whether a name is root's.
USER 10001:10001
WORKDIR /var/lib/fleetstream
EXPOSE 6066
ENTRYPOINT ["fleetstream"]
CMD ["--help"]
