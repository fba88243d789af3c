# What `dsh plugin add` puts into a profile. The folder is in Harness's home, so that a `prompts` folder in
# whatever project Harness is started in never becomes its system prompt.
- insert:
    - id: dsh-prompt
      name: '@dsh-prompt/compiler/harness'
      config:
        path: !!js dshHomePath('prompts')
