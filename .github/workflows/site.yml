# Builds the site and publishes it to GitHub Pages. In the repository's settings, set the source of
# Pages to "GitHub Actions". actionlint accepts this file, but it has not yet run on GitHub.
name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

# A deployment that has begun is left to finish.
concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    # The book's recorded outputs, and the site's scripts, are for this system's compiler and Doxygen.
    container: debian:12
    timeout-minutes: 90
    env:
      CCACHE_DIR: /tmp/ccache
    steps:
      - name: Install what the other steps need
        run: apt-get update -q && apt-get install -qy --no-install-recommends ca-certificates git zstd
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: /tmp/ccache
          key: site-ccache-${{ github.sha }}
          restore-keys: site-ccache-
      - name: Build the site
        run: ./dev docs
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/docs/html

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
