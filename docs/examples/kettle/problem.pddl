(define (problem tea) (:domain kettle)
  (:init (= (heat) 20) (= (strength) 0))
  (:goal (brewed)))
