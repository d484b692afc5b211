# Puts one module's folder, at one commit, on GitHub Pages under /<module>/.
# Pages is public: anyone with the address sees the preview, before it has been reviewed.
# The site is kept on the gh-pages branch, the only branch that this writes to.
name: Deploy a preview
# Guanghu finds the run again by the request_id in its name.
run-name: 预览 ${{ inputs.module }} · ${{ inputs.dev_id }} · ${{ inputs.request_id }}

on:
  workflow_dispatch:
    inputs:
      module:
        description: The module's folder
        required: true
      dev_id:
        description: Who asked
        required: true
      target:
        description: Always preview
        required: true
      commit:
        description: The full id of the commit
        required: true
      request_id:
        description: Guanghu's id for this deploy
        required: true
      output:
        description: The folder within the module that holds its site, if it names one
        default: ""

permissions:
  contents: write
  pages: write

# There is no concurrency group, since a group cancels runs that wait.
# Guanghu runs one deploy at a time for each module.
jobs:
  preview:
    runs-on: ubuntu-latest
    timeout-minutes: 12
    defaults:
      run:
        shell: bash
    env:
      MODULE: ${{ inputs.module }}
      DEV_ID: ${{ inputs.dev_id }}
      TARGET: ${{ inputs.target }}
      COMMIT: ${{ inputs.commit }}
      OUTPUT: ${{ inputs.output }}
      REQUEST_ID: ${{ inputs.request_id }}
    steps:
      - name: Check the request
        run: |
          refuse() { echo "::error::$1"; exit 1; }
          [[ $GITHUB_RUN_ATTEMPT == 1 ]] || refuse "Ask in Guanghu rather than run this again."
          [[ $TARGET == preview ]] || refuse "This workflow only makes previews."
          [[ $MODULE =~ ^[A-Za-z0-9_-]+$ ]] || refuse "That is not a module's name."
          [[ $COMMIT =~ ^[0-9a-f]{40}$ ]] || refuse "That is not the full id of a commit."

      - uses: actions/checkout@v5
        with:
          ref: ${{ inputs.commit }}

      - name: Export the folder
        run: |
          site=$(realpath -ms -- "$MODULE/$OUTPUT")
          [[ $site/ == "$PWD/$MODULE/"* && $(realpath -m -- "$site") == "$site" && -f $site/index.html ]] ||
            { echo "::error::There is no such folder, or it has no index.html."; exit 1; }
          cp -R -- "$site" "$RUNNER_TEMP/module"
          # A preview is public before it is reviewed, so links, hidden files and keys stay behind.
          find "$RUNNER_TEMP/module" -mindepth 1 \
            \( -type l -o -name '.*' -o -name node_modules -o -iname '*.pem' -o -iname '*.key' -o -name 'id_rsa*' \) \
            -prune -exec rm -rf {} +
          # Guanghu reads this to learn which version is up when a run is cut short.
          echo "$COMMIT $REQUEST_ID" > "$RUNNER_TEMP/module/guanghu-version.txt"

      - name: Commit it to gh-pages
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          # Another module's preview may push first; then start again from what it pushed.
          for attempt in 1 2 3 4 5; do
            if git fetch --quiet --depth 1 origin gh-pages; then
              git switch --quiet --detach FETCH_HEAD
            else
              git switch --quiet --orphan "pages-$attempt"
            fi
            rm -rf -- "$MODULE"
            cp -R -- "$RUNNER_TEMP/module" "$MODULE"
            touch .nojekyll
            git add --all --force
            git commit --quiet --allow-empty -m "Preview $MODULE at $COMMIT for $DEV_ID"
            git push --quiet origin HEAD:refs/heads/gh-pages && exit 0
            sleep "$attempt"
          done
          exit 1

      - name: Wait until Pages serves it
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          ours=$(git rev-parse HEAD)
          api=repos/$GITHUB_REPOSITORY
          gh api --method POST "$api/pages/builds" --silent ||
            { echo "::error::In Settings > Pages, deploy from the branch gh-pages."; exit 1; }
          for _ in {1..60}; do
            built=$(gh api "$api/pages/builds/latest" --jq 'select(.status == "built").commit') || built=
            if [[ $built ]]; then
              # A later commit holds ours too.
              relation=$(gh api "$api/compare/$ours...$built" --jq .status) || relation=
              [[ $relation == identical || $relation == ahead ]] && exit 0
            fi
            sleep 8
          done
          echo "::error::Pages has not built the preview."
          exit 1
