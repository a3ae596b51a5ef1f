type: object
required: [stage]
properties:
  stage: { enum: [open, done] }
  due: { type: string, format: date }
